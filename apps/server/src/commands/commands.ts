import { open } from 'node:fs/promises'
import { join } from 'node:path'
import { PassThrough, type Writable } from 'node:stream'
import { json } from 'node:stream/consumers'
import { MiB } from '#protocol'
import type { AccountSummary } from '../accounts/queries.ts'
import { OperatorError } from '../system/errors.ts'
import type { Settings } from '../system/settings.ts'
import { exportWeb } from '../web/export.ts'
import { saveBackup } from './backup-file.ts'
import { runTask, withDatabase } from './context.ts'
import { describeHttps, describeInvitation } from './invitation.ts'
import { restoreBackup } from './restore.ts'
import { serve } from './serve.ts'
import type { Invitation, TaskName } from './tasks.ts'

interface Command {
  words: string[]
  /** The name of its one argument, if it takes one. */
  argument?: string
  help: string
  /** Resolves to what is to be printed. */
  run(argument: string): Promise<string>
}

/** `settings` is read only by a command that runs, so that `--help` works whatever they are. */
export function commandsOf(settings: () => Settings, dist: string): Command[] {
  async function ask<Result>(name: TaskName, argument?: string): Promise<Result> {
    const output = new PassThrough()
    const [result] = await Promise.all([json(output), runTask(settings(), dist, name, output, argument)])
    return result as Result
  }

  return [
    {
      words: ['serve'],
      help: 'Run the relay. This is the default.',
      run: () => withDatabase(settings(), dist, 'serve', (context) => serve(context, dist)).then(() => ''),
    },
    {
      words: ['invite'],
      help: 'Print an invite for a new account.',
      async run() {
        const invitation = await ask<Invitation>('invite')
        return describeInvitation(invitation) + describeHttps(invitation.app)
      },
    },
    {
      words: ['accounts', 'list'],
      help: 'List the accounts.',
      run: () => ask<AccountSummary[]>('accounts').then(tableOf),
    },
    {
      words: ['accounts', 'remove'],
      argument: 'ID',
      help: 'Delete an account and all of its events.',
      async run(id) {
        if (await ask<boolean>('remove', id)) return `Removed the account ${id}.\n`
        throw new OperatorError(`No account has the id ${id}. Run "nodbell-relay accounts" for the list.`)
      },
    },
    {
      words: ['backup'],
      argument: 'FILE',
      help: 'Write all data to a file, or to standard output for "-". The relay may be running.',
      async run(file) {
        const backUp = (output: Writable): Promise<void> => runTask(settings(), dist, 'backup', output)
        if (file === '-') return backUp(process.stdout).then(() => '')
        await saveBackup(file, backUp)
        return `Wrote ${file}. It holds the relay's keys, so keep it private.\n`
      },
    },
    {
      words: ['restore'],
      argument: 'FILE',
      help: 'Load a backup, or standard input for "-", into a database of either kind that has no accounts.',
      async run(file) {
        const input = file === '-' ? process.stdin : (await open(file)).createReadStream()
        const count = await withDatabase(settings(), dist, 'restore', ({ store }) => restoreBackup(store, input))
        return `Restored ${count} ${count === 1 ? 'account' : 'accounts'}.\n`
      },
    },
    {
      words: ['export-web'],
      argument: 'DIR',
      help: 'Copy the app for a static host, so that the host of the relay cannot change it.',
      async run(folder) {
        const relay = settings().NODBELL_PUBLIC_URL
        if (!relay) {
          throw new OperatorError(
            'The copy must know its relay. Set, for example, NODBELL_PUBLIC_URL=https://bell.example.com',
          )
        }
        await exportWeb(join(dist, 'web'), folder, relay)
        return `Wrote the app for ${relay} to ${folder}.\nServe it at the root of an HTTPS origin, and start the relay with NODBELL_WEB_ORIGIN set to that origin.\n`
      },
    },
  ]
}

function tableOf(accounts: AccountSummary[]): string {
  if (accounts.length === 0) return 'There are no accounts. Run "nodbell-relay invite" to make one.\n'
  const day = (time: number | null): string => (time ? new Date(time).toISOString().slice(0, 10) : 'never')
  const rows = accounts.map(({ id, createdAt, devices, machines, bytes, lastEventAt }) => [
    id,
    day(createdAt),
    String(devices),
    String(machines),
    `${(bytes / MiB).toFixed(1)} MiB`,
    day(lastEventAt),
  ])
  return [['ID', 'CREATED', 'DEVICES', 'MACHINES', 'STORED', 'LAST EVENT'], ...rows]
    .map(
      (cells) =>
        `${cells
          .map((cell, column) => cell.padEnd(column ? 12 : 24))
          .join('')
          .trimEnd()}\n`,
    )
    .join('')
}
