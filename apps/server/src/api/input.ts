import type { HonoRequest } from 'hono'
import * as v from 'valibot'
import { KiB, limits, NodbellError, type Route } from '#protocol'
import type { RouteName } from './handlers.ts'

/** The size of a request that carries this many sealed bytes. They are sent as base64, with a few keys and fields. */
const onTheWire = (bytes: number): number => Math.ceil((bytes * 4) / 3) + 16 * KiB

/** A full roster. An entry that adds a member takes about 800 bytes, and one that removes it 400. */
const ROSTER_LIMIT = limits.rosterEntries * 1600

const bodyLimits: Partial<Record<RouteName, number>> = {
  // The limit on items already counts their encoded size, so this adds only room for the JSON around them.
  sendBatch: limits.batchBytes + 256 * KiB,
  putInstruction: onTheWire(limits.envelopeBytes),
  putFilePiece: onTheWire(limits.filePieceBytes),
  createAccount: ROSTER_LIMIT,
  appendRoster: ROSTER_LIMIT,
  compareRosters: ROSTER_LIMIT,
}
const USUAL_LIMIT = onTheWire(limits.answerBytes)

/** Is called with the size of each chunk before it is buffered, and may throw to refuse it. */
type Meter = (bytes: number) => void

/** Throws `too_large` or `bad_request`, which names the field but never repeats its value. */
export async function readInput(request: HonoRequest, name: RouteName, route: Route, meter: Meter): Promise<unknown> {
  let room = bodyLimits[name] ?? USUAL_LIMIT
  const take: Meter = (bytes) => {
    room -= bytes
    if (room < 0) throw new NodbellError('too_large')
    meter(bytes)
  }
  const body = route.method === 'POST' || route.method === 'PUT' ? await readJson(request, take) : {}
  const parsed = v.safeParse(route.input, { ...body, id: request.param('id') }, { abortEarly: true })
  if (parsed.success) return parsed.output
  const [{ path, type }] = parsed.issues
  const detail = path?.[0].key as string | undefined
  const isSealed = ['body', 'box', 'piece'].includes(path?.at(-1)?.key as string)
  throw new NodbellError(type === 'max_length' && isSealed ? 'too_large' : 'bad_request', { detail })
}

async function readJson(request: HonoRequest, take: Meter): Promise<object> {
  const declared = Number(request.header('content-length'))
  if (declared) take(declared)
  try {
    // Hono's own parser is not used, because it would keep the text in memory until the call ends.
    const json: unknown = JSON.parse(await (declared ? request.raw.text() : readChunks(request.raw, take)))
    if (typeof json === 'object' && json !== null && !Array.isArray(json)) return json
  } catch (error) {
    if (error instanceof NodbellError) throw error
  }
  throw new NodbellError('bad_request', { detail: 'the body is not a JSON object' })
}

async function readChunks({ body }: Request, take: Meter): Promise<string> {
  const chunks: Uint8Array[] = []
  const reader = body?.getReader()
  for (let next = await reader?.read(); next?.value; next = await reader?.read()) {
    take(next.value.length)
    chunks.push(next.value)
  }
  return Buffer.concat(chunks).toString()
}
