// The built client in a sandbox, paired with a device that lives in memory.
import { existsSync, readFileSync, readlinkSync } from 'node:fs'
import { hostname } from 'node:os'
import { basename, join } from 'node:path'
import {
  admit,
  api,
  type Body,
  type Connection,
  type EventRecord,
  findNewcomer,
  type Incoming,
  type Receipt,
  type Status,
  unsealBody,
  unsealReceipt,
  unsealStatus,
} from '#protocol'
import type { App } from './app.ts'
import { inbox } from './members.ts'
import type { Payload } from './payloads.ts'
import type { LiveProcess } from './process.ts'
import type { RunOptions, Sandbox } from './sandbox.ts'
import { until } from './until.ts'

export const CODE = /(?:[0-9A-Z]{4}-){4}[0-9A-Z]{4}/

export type PairOptions = Pick<RunOptions, 'env'> & {
  name?: string
  /** Whether to install the agent's hooks as well. */
  install?: boolean
  /** Where the client finds the relay, if not where the device does. */
  origin?: string
  args?: string[]
}

/** Runs `nodbell pair` to its end. Resolves to the machine's id. */
export async function pairMachine(sandbox: Sandbox, device: Connection, options: PairOptions = {}): Promise<string> {
  const { name = 'build-box', install = false, origin = device.relay.origin, args = [], env } = options
  const flags = ['--name', name, ...(install ? [] : ['--no-install']), ...args]
  const pair = sandbox.startNodbell(['pair', `${origin}#${device.self.account}`, ...flags], { input: '', env })
  const { member } = await admit(device, await findNewcomer(device, await pair.waitFor(CODE), 'machine'))
  const { code, stderr } = await pair.exited
  if (code !== 0) throw new Error(`nodbell pair failed: ${stderr}`)
  return member.id
}

/** As the README has it: `nodbell pair URL`, the code into the app, and yes to the check characters. Installs the hooks. */
export async function pairInApp(
  sandbox: Sandbox,
  app: Pick<App, 'addMachine'>,
  origin: string,
  name = 'build-box',
): Promise<void> {
  const pair = sandbox.startNodbell(['pair', origin, '--name', name])
  await pair.waitFor(await app.addMachine(await pair.waitFor(CODE)))
  pair.stdin.end('y\n')
  const { code, stderr } = await pair.exited
  if (code !== 0) throw new Error(`nodbell pair failed: ${stderr}`)
}

/**
 * Calls the hook as an interactive agent would, with this process standing in for the agent. Where the hooks are
 * installed, that is through the launcher, which starts no Node.
 */
export function startHook(sandbox: Sandbox, input: Payload | string, env: RunOptions['env'] = {}): LiveProcess {
  const agent = { CLAUDE_CODE_SESSION_ATTENDED: '1', CLAUDE_PID: String(process.pid) }
  const options = { input: typeof input === 'string' ? input : JSON.stringify(input), env: { ...agent, ...env } }
  const launcher = join(sandbox.nodbellHome, 'bin/nodbell')
  return existsSync(launcher) ? sandbox.start(launcher, ['hook'], options) : sandbox.startNodbell(['hook'], options)
}

/** The process of the sandbox's link, if one runs. */
export function linkOf(sandbox: Sandbox, host: string = hostname()): number | undefined {
  const folder = join(sandbox.nodbellHome, 'links', host)
  try {
    const pid = Number(
      readFileSync(join(folder, basename(readlinkSync(join(folder, 'socket')), '.sock'), 'pid'), 'utf8'),
    )
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('--serve') ? pid : undefined
  } catch {
    return undefined
  }
}

export type KnownStatus = Status & { machine: string; isOnline: boolean }

/** The newest status of each conversation, as the device gets them, and whether its link is online. */
export async function statuses(device: Connection): Promise<KnownStatus[]> {
  const found = await device.call(api.readInbox, { known: {}, seq: 0, deletions: 0, wait: false })
  const roster = await device.sync(found.head)
  const opened = found.statuses.flatMap(({ status, ...record }) =>
    status ? [unsealStatus(device.self, roster, { ...record, status })] : [],
  )
  return (await Promise.all(opened)).map(({ machine, status }) => ({
    ...status,
    machine: machine.id,
    isOnline: found.links.some(({ id }) => id === status.link),
  }))
}

/** Waits until a conversation has a status like this. */
export function waitForStatus(device: Connection, wanted: (status: KnownStatus) => unknown): Promise<KnownStatus> {
  let seen: KnownStatus[] = []
  return until(
    () => `a status with ${wanted}, among:\n${seen.map((status) => JSON.stringify(status)).join('\n')}`,
    async () => {
      seen = await statuses(device)
      return seen.find(wanted)
    },
  )
}

export type Card = Incoming & { record: EventRecord; body: Body; receipt: Receipt | undefined }

/** What the device's inbox holds, opened, oldest first. */
export async function cards(device: Connection): Promise<Card[]> {
  const events = (await inbox(device)).sort((a, b) => a.preview.at - b.preview.at)
  const roster = await device.roster()
  return Promise.all(
    events.map(async (event) => {
      const { id, record } = event
      const opened = await unsealBody(event, record.body ?? (await device.call(api.readBody, { id })).body)
      if (!opened.known) throw new Error(`The client sent a body that the protocol does not know: ${opened.raw}`)
      return {
        ...event,
        body: opened.body,
        receipt: record.receipt && (await unsealReceipt(device.self, roster, event, record.receipt)),
      }
    }),
  )
}

/** Waits until the device has a card like this. */
export function waitForCard(device: Connection, wanted: (card: Card) => boolean): Promise<Card> {
  let seen: Card[] = []
  const describe = ({ preview, record }: Card): string => `${preview.kind} ${record.state} ${preview.text.slice(0, 60)}`
  return until(
    () => `a card with ${wanted}, among:\n${seen.map(describe).join('\n')}`,
    async () => {
      seen = await cards(device)
      return seen.find(wanted)
    },
  )
}

/** Waits until the machine's receipt has ended the event, or handed it back. */
export function waitForEnd(device: Connection, id: string): Promise<Card> {
  return waitForCard(device, (card) => card.id === id && !['waiting', 'answered'].includes(card.record.state))
}
