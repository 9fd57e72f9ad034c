import type { IncomingMessage, Server, ServerResponse } from 'node:http'
import { type Bytes, hasCode, limits } from '#protocol'
import type { Attachment } from '../../link/files/spool.ts'
import { describe } from '../../system/problem.ts'
import type { Message } from '../scripts/message.ts'
import { checkAccess } from './access.ts'
import { createHttpServer } from './http.ts'
import { readParameters } from './parameters.ts'
import { fromJson, fromRequest, messageOf, type Publication, TOPIC } from './publication.ts'
import { Refusal } from './refusal.ts'
import { formats, subscribe } from './subscribe.ts'
import { createTopics } from './topics.ts'

export interface Bridge {
  /** The first part of every path. */
  secret: string
  /** Rejects unless the message is on its way. */
  forward(topic: string, message: Message, files: Attachment[]): Promise<void>
  /** Is called for each refusal, so that it can be printed. Many scripts ignore the response. */
  onRefusal(refusal: Refusal): void
}

const PUBLISH = /^(publish|send|trigger)$/

/** ntfy's API for publishing and subscribing, under /SECRET. */
export function createBridge({ secret, forward, onRefusal }: Bridge): Server {
  const topics = createTopics()

  async function publish(publication: Publication): Promise<object> {
    await forward(publication.published.topic, messageOf(publication), publication.files)
    return topics.add(publication.published, publication.isCached)
  }

  /** Resolves to the JSON to answer with, unless it has answered in another way. */
  async function route(request: IncomingMessage, response: ServerResponse): Promise<object | undefined> {
    const [path = '', ...query] = (request.url ?? '').split('?')
    const [offered = '', topic, action, ...rest] = path.split('/').filter(Boolean)
    checkAccess(request, offered, secret)
    const given = readParameters(request.headersDistinct, new URLSearchParams(query.join('?')))
    const names = topic?.split(',') ?? []
    if (rest.length > 0 || !names.every((name) => TOPIC.test(name))) throw new Refusal('path')

    if (request.method === 'POST' || request.method === 'PUT') {
      if (names.length > 1) throw new Refusal('path')
      const body = await readBody(request, topic ? limits.fileBytes : limits.bodyBytes)
      if (!topic) return publish(fromJson(given, body))
      const sequence = action && !PUBLISH.test(action) ? { sequence_id: action } : {}
      return publish(fromRequest(topic, { ...given, ...sequence }, body))
    }
    if (request.method !== 'GET' || !topic || !action) throw new Refusal('path')
    if (PUBLISH.test(action)) return publish(fromRequest(topic, given, await readBody(request, limits.fileBytes)))
    if (topic === 'v1' && action === 'health') return { healthy: true }
    if (action === 'auth') return { success: true }
    const format = formats.get(action)
    if (!format) throw new Refusal(action === 'ws' ? 'websocket' : 'path')
    subscribe(topics, names, format, given, response)
    return undefined
  }

  return createHttpServer(async (request, response) => {
    response.setHeader('x-content-type-options', 'nosniff').setHeader('cache-control', 'no-store')
    const answer = await route(request, response).catch((error) => {
      const refusal = refusalFor(error)
      onRefusal(refusal)
      response.statusCode = refusal.status
      return refusal
    })
    if (answer) response.setHeader('content-type', 'application/json').end(`${JSON.stringify(answer)}\n`)
  }, onRefusal)
}

function refusalFor(error: unknown): Refusal {
  if (error instanceof Refusal) return error
  return hasCode(error, 'too_large') ? new Refusal('tooLarge') : new Refusal('undelivered', describe(error))
}

/** Past the limit it rejects at once, but keeps draining the body, so that the sender can still read the error. */
function readBody(request: IncomingMessage, mostBytes: number): Promise<Bytes> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = []
    let size = 0
    request.on('data', (chunk: Buffer) => {
      size += chunk.length
      if (size > mostBytes) reject(new Refusal('tooLarge'))
      else chunks.push(chunk)
    })
    request.on('end', () => resolve(Buffer.concat(chunks))).on('error', reject)
  })
}
