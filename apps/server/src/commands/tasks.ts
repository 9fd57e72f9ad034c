// The operator's commands on the database. They run in this process, or in the relay that holds the data folder.

import { once } from 'node:events'
import { type IncomingMessage, type RequestListener, request } from 'node:http'
import type { Socket } from 'node:net'
import type { Writable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { SECOND } from '#protocol'
import { createInvite } from '../accounts/invites.ts'
import { listAccounts, removeAccount } from '../accounts/queries.ts'
import type { Store } from '../database/store.ts'
import { OperatorError } from '../system/errors.ts'
import { appOrigin, type Settings } from '../system/settings.ts'
import { writeBackup } from './backup.ts'

export interface CommandContext {
  store: Store
  settings: Settings
}

type Task = (context: CommandContext, output: Writable, argument: string) => Promise<void>

const json =
  (work: (context: CommandContext, argument: string) => Promise<unknown>): Task =>
  async (context, output, argument) =>
    pipeline([JSON.stringify(await work(context, argument))], output)

export interface Invitation {
  code: string
  app: string
}

export async function invite({ store, settings }: CommandContext): Promise<Invitation> {
  return {
    code: await store.write(({ tx }) => createInvite(tx, Date.now())),
    app: appOrigin(settings) ?? localOrigin(settings),
  }
}

/** Where the relay is found from its own machine. */
export function localOrigin({ HOST, PORT }: Settings): string {
  const isLocal = ['127.0.0.1', '0.0.0.0', '::', '::1'].includes(HOST)
  return `http://${isLocal ? 'localhost' : HOST.includes(':') ? `[${HOST}]` : HOST}:${PORT}`
}

/** Each writes its result to `output`, and ends it. */
export const tasks = {
  invite: json(invite),
  accounts: json(({ store }) => listAccounts(store.db)),
  remove: json(({ store }, id) => store.write((write) => removeAccount(write, id))),
  backup: ({ store }, output) => writeBackup(store, output),
} satisfies Record<string, Task>
export type TaskName = keyof typeof tasks

/** A backup has exclusive use of the embedded database, so a reader that stalls for this long is disconnected. */
const STALL_MS = 30 * SECOND

/** Takes tasks on the lock's socket, which only the folder's owner can reach. A failure cuts the response short. */
export function taskListener(context: Promise<CommandContext>): RequestListener {
  return async ({ url = '' }, response) => {
    try {
      const [, name, argument = ''] = url.split('/')
      const ready = await context
      response.setTimeout(STALL_MS, () => response.destroy())
      await tasks[name as TaskName](ready, response, decodeURIComponent(argument))
    } catch {
      response.destroy()
    }
  }
}

export async function askOwner(socket: Socket, name: TaskName, output: Writable, argument: string): Promise<void> {
  const path = `/${name}/${encodeURIComponent(argument)}`
  const asking = request({ createConnection: () => socket, method: 'POST', path }).end()
  const [response] = (await once(asking, 'response').catch(() => {
    throw new OperatorError('The relay that holds the data folder did not answer. Check its log, and try again.')
  })) as [IncomingMessage]
  await pipeline(response, output)
}
