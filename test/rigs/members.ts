// Members that live in memory and speak the protocol directly, for tests that need no browser and no command.
import {
  admit,
  api,
  type Body,
  type Connection,
  call,
  connect,
  type Decision,
  type EventDraft,
  type EventRecord,
  fetchTransport,
  findNewcomer,
  foundAccount,
  generateKeys,
  type Incoming,
  memoryStore,
  type Outgoing,
  prepareEvent,
  type Relay,
  type Role,
  randomId,
  sendAnswer,
  startPairing,
  type Timing,
  unsealPreview,
} from '#protocol'
import { sendEvent } from './sending.ts'

export const relayAt = (origin: string): Relay => ({ origin, transport: fetchTransport })

/** The first device of a new account. */
export async function firstDevice(relay: Relay, invite: string, name = 'Phone'): Promise<Connection> {
  const membership = await foundAccount(await generateKeys({ exportable: true }), name)
  await call(relay, api.createAccount, { invite, entry: membership.entries[0] as string })
  return connect(membership.self, relay, memoryStore(membership))
}

/** A further member, through the whole of pairing. */
export async function addMember(
  device: Connection,
  role: Role,
  name: string = role,
  relay: Relay = device.relay,
): Promise<Connection> {
  const pairing = await startPairing(relay, await generateKeys({ exportable: true }), role, name)
  await admit(device, await findNewcomer(device, pairing.code, role))
  const membership = await pairing.welcome()
  return connect(membership.self, relay, memoryStore(membership))
}

export const commandBody = (command: string): Body => ({
  subject: { kind: 'command', command, directory: '/srv/shop' },
  takes: ['edit', 'reason', 'stop'],
})

/** A request to run a command, unless `changes` say otherwise. */
export function draftOf(changes: Partial<EventDraft> = {}): EventDraft {
  return {
    id: randomId(),
    request: true,
    urgency: 'high',
    conversation: 'one',
    at: Date.now(),
    context: { project: 'shop' },
    root: '/srv/shop',
    body: commandBody('npm test'),
    ...changes,
  }
}

export async function send(machine: Connection, changes: Partial<EventDraft> = {}, timing?: Timing): Promise<Outgoing> {
  const event = await prepareEvent(machine.self, draftOf(changes))
  await sendEvent(machine, event, timing)
  return event
}

/** The open events and the newest page, as a device that knows nothing yet gets them. */
export async function inbox(device: Connection): Promise<(Incoming & { record: EventRecord })[]> {
  const { head, changed } = await device.call(api.readInbox, { known: {}, seq: 0, deletions: 0, wait: false })
  const roster = await device.sync(head)
  return Promise.all(changed.map(async (record) => ({ ...(await unsealPreview(device.self, roster, record)), record })))
}

export async function answer(device: Connection, id: string, decision: Decision): Promise<void> {
  const event = (await inbox(device)).find((candidate) => candidate.id === id)
  if (!event) throw new Error(`The device has no event ${id}.`)
  await sendAnswer(device, event, decision)
}
