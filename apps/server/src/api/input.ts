import type { HonoRequest } from 'hono'
import * as v from 'valibot'
import { hasCode, limits, NodbellError, type Route } from '#protocol'
import type { RouteName } from './handlers.ts'

/** What is sealed travels as base64, beside a few keys and fields. */
const onTheWire = (bytes: number): number => Math.ceil((bytes * 4) / 3) + 16 * 1024

const bodyLimits: Partial<Record<RouteName, number>> = {
  putEvent: onTheWire(limits.bodyBytes),
  appendRoster: onTheWire(limits.uploadEntries * 4100),
}
const USUAL_LIMIT = onTheWire(limits.answerBytes)

/** Throws `too_large` or `bad_request`, which names the field but never repeats its value. */
export async function readInput(request: HonoRequest, name: RouteName, route: Route): Promise<unknown> {
  const hasBody = route.method === 'POST' || route.method === 'PUT'
  const body = hasBody ? await readJson(request, bodyLimits[name] ?? USUAL_LIMIT) : {}
  const parsed = v.safeParse(route.input, { ...body, id: request.param('id') }, { abortEarly: true })
  if (parsed.success) return parsed.output
  const [{ path, type }] = parsed.issues
  const detail = path?.[0].key as string | undefined
  throw new NodbellError(type === 'max_length' && detail === 'body' ? 'too_large' : 'bad_request', { detail })
}

async function readJson(request: HonoRequest, limit: number): Promise<object> {
  const declared = request.header('content-length')
  if (Number(declared) > limit) throw new NodbellError('too_large')
  try {
    // Not through Hono, which would keep the text for as long as the call lasts.
    const json: unknown = JSON.parse(await (declared ? request.raw.text() : readUpTo(request.raw, limit)))
    if (typeof json === 'object' && json !== null && !Array.isArray(json)) return json
  } catch (error) {
    if (hasCode(error, 'too_large')) throw error
  }
  throw new NodbellError('bad_request', { detail: 'the body is not a JSON object' })
}

async function readUpTo({ body }: Request, limit: number): Promise<string> {
  const chunks: Uint8Array[] = []
  const reader = body?.getReader()
  for (let size = 0, next = await reader?.read(); next?.value; next = await reader?.read()) {
    size += next.value.length
    if (size > limit) throw new NodbellError('too_large')
    chunks.push(next.value)
  }
  return Buffer.concat(chunks).toString()
}
