// The built client in a sandbox, paired with a device that lives in memory.
import {
  admit,
  api,
  type Body,
  type Connection,
  type EventRecord,
  findNewcomer,
  type Incoming,
  openBody,
  openReceipt,
  type Receipt,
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
export async function pairInApp(sandbox: Sandbox, app: Pick<App, 'addMachine'>, origin: string): Promise<void> {
  const pair = sandbox.startNodbell(['pair', origin, '--name', 'build-box'])
  await pair.waitFor(await app.addMachine(await pair.waitFor(CODE)))
  pair.stdin.end('y\n')
  const { code, stderr } = await pair.exited
  if (code !== 0) throw new Error(`nodbell pair failed: ${stderr}`)
}

/** Calls the hook as an interactive agent would, with this process standing in for the agent. */
export function startHook(sandbox: Sandbox, input: Payload, env: RunOptions['env'] = {}): LiveProcess {
  const agent = { CLAUDE_CODE_SESSION_ATTENDED: '1', CLAUDE_PID: String(process.pid) }
  return sandbox.startNodbell(['hook'], { input: JSON.stringify(input), env: { ...agent, ...env } })
}

export type Card = Incoming & { record: EventRecord; body: Body; receipt: Receipt | undefined }

/** What the device's inbox holds, opened, oldest first. */
export async function cards(device: Connection): Promise<Card[]> {
  const events = (await inbox(device)).sort((a, b) => a.preview.at - b.preview.at)
  const roster = await device.roster()
  return Promise.all(
    events.map(async (event) => {
      const { id, record } = event
      const opened = await openBody(event, record.body ?? (await device.call(api.readBody, { id })).body)
      if (!opened.known) throw new Error(`The client sent a body that the protocol does not know: ${opened.raw}`)
      return {
        ...event,
        body: opened.body,
        receipt: record.receipt && (await openReceipt(device.self, roster, event, record.receipt)),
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
