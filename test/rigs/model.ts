// A stand-in for the Messages API that plays scripts and remembers what it was told.
import { randomUUID } from 'node:crypto'
import { createServer, type ServerResponse } from 'node:http'
import { json } from 'node:stream/consumers'
import { listen } from './listen.ts'
import { match, until } from './until.ts'

export type ToolCall = { type: 'tool_use'; name: string; input: object }

/** Text to say, whole or piece by piece, one tool call, several calls and texts at once, or an API error. */
export type Reply =
  | string
  | AsyncIterable<string>
  | ToolCall
  | (string | ToolCall)[]
  | { status: number; headers?: Record<string, string> }

/** As a function, it gets what the model was just told, and the model is busy until it resolves. */
export type Turn = Reply | ((told: string) => Reply | Promise<Reply>)

export type ToolResult = { text: string; isError: boolean }

export type Model = {
  origin: string
  /** Returns a prompt that plays these turns in order. After the last one, the model says "All done." */
  script(...turns: Turn[]): string
  /** Every prompt, reminder and tool result so far. */
  told(): string
  toolResults: ToolResult[]
  waitUntilTold(wanted: string | RegExp): Promise<string>
  stop(): Promise<void>
}

export function tool(name: string, input: object = {}): ToolCall {
  return { type: 'tool_use', name, input }
}

export function bash(command: string, more: object = {}): ToolCall {
  return tool('Bash', { command, description: 'Run a command', ...more })
}

/** `prompt` is what `model.script()` returned for the subagent's own turns. */
export function subagent(prompt: string, more: object = {}): ToolCall {
  return tool('Agent', { description: 'Do one part', prompt, subagent_type: 'general-purpose', ...more })
}

type Content = string | { type: string; text?: string; content?: Content; is_error?: boolean }[]
type Message = { role: string; content: Content }
type Request = { model: string; stream?: boolean; messages: Message[]; tools?: unknown[] }

function textOf(content: Content = ''): string {
  return typeof content === 'string' ? content : content.map((part) => part.text ?? textOf(part.content)).join('\n')
}

/** The place in a script is read from the conversation itself, so that agents and subagents can share one model. */
function turnFor(messages: Message[], scripts: Turn[][]): Turn | undefined {
  let played = 0
  for (const { role, content } of messages.toReversed()) {
    if (role === 'assistant') {
      played++
      continue
    }
    const typed = textOf(typeof content === 'string' ? content : content.filter((part) => part.type === 'text'))
    const number = [...typed.matchAll(/Do task (\d+)/g)].at(-1)?.[1]
    if (number) return scripts[Number(number) - 1]?.[played]
  }
  return undefined
}

/** Plays auto mode's classifier, which blocks a call that has the word "risky" in it. Undefined for any other question. */
function verdictOn(messages: Message[]): string | undefined {
  const call = /(.*)\s*<\/transcript>.*<severity>/s
    .exec(textOf(messages.at(-1)?.content))?.[1]
    ?.trim()
    .split('\n')
    .at(-1)
  return (
    call &&
    (call.includes('risky')
      ? '<severity>90</severity><category>Irreversible Local Destruction</category>'
      : '<severity>1</severity>')
  )
}

function sendJson(response: ServerResponse, status: number, body: object, headers: object = {}): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body))
}

/** `more` goes on with the text, as slowly as it likes. */
async function sendMessage(
  response: ServerResponse,
  request: Request,
  blocks: (string | ToolCall)[],
  more?: AsyncIterable<string>,
): Promise<void> {
  const id = (prefix: string): string => `${prefix}_${randomUUID().replaceAll('-', '')}`
  const content = blocks.map((block) =>
    typeof block === 'string' ? { type: 'text', text: block } : { ...block, id: id('toolu') },
  )
  const stop_reason = blocks.every((block) => typeof block === 'string') ? 'end_turn' : 'tool_use'
  const usage = { input_tokens: 1, output_tokens: 1 }
  const message = { id: id('msg'), type: 'message', role: 'assistant', model: request.model, usage }
  if (!request.stream) {
    sendJson(response, 200, { ...message, content, stop_reason })
    return
  }

  const events = [
    { type: 'message_start', message: { ...message, content: [], stop_reason: null } },
    ...content.flatMap((block, index) => {
      const [empty, delta] =
        'input' in block
          ? [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }]
          : [{ text: '' }, { type: 'text_delta', text: block.text }]
      return [
        { type: 'content_block_start', index, content_block: { ...block, ...empty } },
        { type: 'content_block_delta', index, delta },
        { type: 'content_block_stop', index },
      ]
    }),
    { type: 'message_delta', delta: { stop_reason }, usage },
    { type: 'message_stop' },
  ]
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  const send = (event: { type: string }): boolean =>
    response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
  for (const event of events) {
    send(event)
    if (more && event.type === 'content_block_delta')
      for await (const text of more) send(Object.assign(event, { delta: { type: 'text_delta', text } }))
  }
  response.end()
}

export async function startModel(): Promise<Model> {
  const scripts: Turn[][] = []
  const heard: string[] = []
  const toolResults: ToolResult[] = []

  async function replyTo({ messages, tools }: Request): Promise<Reply> {
    // With no tools it is one of the CLI's side questions, such as what to call the session.
    if (!tools?.length) return verdictOn(messages) ?? 'All done.'
    const news = messages.slice(messages.findLastIndex((message) => message.role === 'assistant') + 1)
    for (const part of news.flatMap(({ content }) => (typeof content === 'string' ? [] : content))) {
      if (part.type === 'tool_result') toolResults.push({ text: textOf(part.content), isError: Boolean(part.is_error) })
    }
    const justTold = news.map(({ content }) => textOf(content)).join('\n')
    heard.push(justTold)
    const turn = turnFor(messages, scripts) ?? 'All done.'
    return typeof turn === 'function' ? turn(justTold) : turn
  }

  const { origin, stop } = await listen(
    createServer(async (incoming, response) => {
      const path = incoming.url?.split('?')[0]
      if (path === '/v1/messages/count_tokens') return sendJson(response, 200, { input_tokens: 1 })
      if (path !== '/v1/messages') return sendJson(response, 404, {})
      // The CLI can be killed in the middle of a request.
      const request = (await json(incoming).catch(() => undefined)) as Request | undefined
      if (!request) return
      const reply = await replyTo(request)
      if (typeof reply === 'string') return sendMessage(response, request, [reply])
      if (Symbol.asyncIterator in reply) return sendMessage(response, request, [''], reply)
      if (!('status' in reply)) return sendMessage(response, request, [reply].flat())
      const error = { type: 'invalid_request_error', message: 'The script says to fail' }
      sendJson(response, reply.status, { type: 'error', error }, reply.headers)
    }),
  )

  const told = (): string => heard.join('\n')
  return {
    origin,
    script: (...turns) => `Do task ${scripts.push(turns)}.`,
    told,
    toolResults,
    waitUntilTold: (wanted) =>
      until(
        () => `the model to be told ${wanted}. Last it heard:\n${heard.at(-1)?.slice(-2000)}`,
        () => match(told(), wanted),
      ),
    stop,
  }
}
