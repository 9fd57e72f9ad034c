import { once } from 'node:events'
import type { Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import { flushQuietly, noResponse } from '../../events/notify.ts'
import { loadReach, notPaired } from '../../events/reach.ts'
import { loadMachine } from '../../machine/machine.ts'
import { Problem, UsageProblem } from '../../system/problem.ts'
import { onTermination } from '../../system/signals.ts'
import { say, warn } from '../../system/terminal.ts'
import { defineCommand } from '../cli/command.ts'
import { deliver, draftMessage, type Message } from '../scripts/message.ts'
import { loadSecret } from './access.ts'
import { createBridge } from './server.ts'
import { words } from './words.ts'

const HOST = '127.0.0.1'
const FLUSH_MS = 30_000

export const command = defineCommand({
  summary: words.summary,
  details: words.details,
  options: { port: { type: 'string', value: 'PORT', help: words.portOption } },
  async run({ port = '2586' }) {
    if (!/^\d+$/.test(port) || Number(port) > 65535) throw new UsageProblem(words.badPort(port))
    const { machine, desktop } = await loadReach()
    if (!machine && !desktop) throw notPaired()

    const stop = onTermination(undefined)
    const secret = loadSecret()
    const server = createBridge({ secret, forward, onRefusal: ({ message }) => warn(words.refused(message)) })
    const url = `http://${HOST}:${await listen(server, Number(port))}/${secret}`
    say(words.listening(url))
    // It outlives whatever was reading its output.
    process.stderr.on('error', () => {})
    setInterval(sendQueue, FLUSH_MS).unref()

    if (!stop.aborted) await once(stop, 'abort')
    // Messages that are on their way keep the process alive until they are sent or queued.
    server.close().closeAllConnections()
    return 0
  },
})

async function listen(server: Server, port: number): Promise<number> {
  await once(server.listen(port, HOST), 'listening').catch(({ code }: NodeJS.ErrnoException) => {
    throw new Problem(words.cannotListen(port, code ?? ''))
  })
  return (server.address() as AddressInfo).port
}

/** Loads the pairing each time, since it may change while the bridge runs. A topic takes the place of the project. */
async function forward(topic: string, message: Message): Promise<void> {
  const reach = await loadReach()
  const draft = draftMessage(reach, { conversation: `bridge ${topic}` }, message)
  await deliver(reach, { ...draft, context: { project: topic, host: draft.context.host } })
}

async function sendQueue(): Promise<void> {
  // A pairing that cannot be read is reported with the next message.
  const machine = await loadMachine().catch(() => undefined)
  if (machine) await flushQuietly(machine, noResponse(FLUSH_MS))
}
