// Puts another vendor's API in front of the mock model, so that every agent plays the same kind of script.
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { type Listening, listen } from './listen.ts'
import type { Model, ToolCall } from './model.ts'

export type Said = { type: 'text'; text: string }
export type Heard = { role: 'user' | 'assistant'; content: (Said | { type: 'tool_result'; content: string })[] }
export type Played = (Said | (ToolCall & { id: string }))[]

export type Dialect<Request> = {
  path: RegExp
  read(request: Request): { messages: Heard[]; tools: unknown[] | undefined }
  /** The reply, as the data of server-sent events. */
  write(played: Played): Iterable<object> | AsyncIterable<object>
  /** The vendor's own response for an error, where the model's will not do. */
  refuse?(status: number): { headers: Record<string, string>; body: object } | undefined
}

/** As the agent's proxy, it also hangs up on every attempt to reach another host. */
export function speak<Request>(model: Model, { path, read, write, refuse }: Dialect<Request>): Promise<Listening> {
  return listen(
    createServer(async (incoming, response) => {
      if (incoming.method !== 'POST' || !path.test(incoming.url ?? '')) return response.writeHead(404).end()
      try {
        const body = JSON.stringify(read((await json(incoming)) as Request))
        const reply = await fetch(`${model.origin}/v1/messages`, { method: 'POST', body })
        const refusal = refuse?.(reply.status)
        if (refusal) return response.writeHead(reply.status, refusal.headers).end(JSON.stringify(refusal.body))
        if (!reply.ok) return response.writeHead(reply.status).end(await reply.text())
        const events = write(((await reply.json()) as { content: Played }).content)
        response.writeHead(200, { 'content-type': 'text/event-stream' })
        for await (const event of events) response.write(`data: ${JSON.stringify(event)}\n\n`)
        response.end()
      } catch {
        // The agent or the model can be stopped in the middle of a request.
        response.destroy()
      }
    }),
  )
}
