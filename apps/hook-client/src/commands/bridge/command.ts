import { once } from 'node:events'
import type { Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import type { Attachment } from '../../link/files/spool.ts'
import { requireUser } from '../../link/scripts.ts'
import { Problem, UsageProblem } from '../../system/problem.ts'
import { onTermination } from '../../system/signals.ts'
import { say, warn } from '../../system/terminal.ts'
import { defineCommand } from '../cli/command.ts'
import { deliver, type Message } from '../scripts/message.ts'
import { loadSecret } from './access.ts'
import { createBridge } from './server.ts'
import { words } from './words.ts'

const HOST = '127.0.0.1'

export const command = defineCommand({
  summary: words.summary,
  details: words.details,
  options: { port: { type: 'string', value: 'PORT', help: words.portOption } },
  async run({ port = '2586' }) {
    if (!/^\d+$/.test(port) || Number(port) > 65535) throw new UsageProblem(words.badPort(port))
    await requireUser()

    const stop = onTermination(undefined)
    const secret = loadSecret()
    const server = createBridge({ secret, forward, onRefusal: ({ message }) => warn(words.refused(message)) })
    const url = `http://${HOST}:${await listen(server, Number(port))}/${secret}`
    say(words.listening(url))
    // The bridge must keep running after whatever reads its output has exited.
    process.stderr.on('error', () => {})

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
async function forward(topic: string, message: Message, files: Attachment[]): Promise<void> {
  await requireUser()
  await deliver({ conversation: `bridge ${topic}`, context: { project: topic } }, message, files)
}
