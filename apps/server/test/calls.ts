// Short ways for tests to make the calls that members make.

import { randomBytes } from 'node:crypto'
import {
  api,
  type BatchItem,
  type Connection,
  call,
  connect,
  defaultPreferences,
  devicesOf,
  type Envelope,
  type ErrorCode,
  type EventRecord,
  type Head,
  headOf,
  type InputOf,
  limits,
  memoryStore,
  NodbellError,
  type OutputOf,
  type Preferences,
  type PushData,
  proveMembership,
  type ReceiptState,
  type Relay,
  randomId,
  type Sealed,
  type SealedCopy,
} from '#protocol'
import type { Subscription } from '../../../test/rigs/push-service.ts'
import type { World } from './harness.ts'

type EventInput = Extract<BatchItem, { type: 'event' }> & { head: Head; link: string }
type Progress = OutputOf<typeof api.pollLink>
export type Inbox = OutputOf<typeof api.readInbox>

/** The relay cannot tell these from ciphertext. */
export const noise = (bytes: number): string => randomBytes(bytes).toString('base64url')

/** The code that a call was refused with, or `ok`. */
export const outcome = (call: Promise<unknown>): Promise<string> =>
  call.then(
    () => 'ok',
    (error: NodbellError) => error.code ?? Promise.reject(error),
  )

export async function sealedFor(member: Connection, ...further: string[]): Promise<Sealed & Pick<EventInput, 'head'>> {
  const roster = await member.roster()
  const recipients = [...devicesOf(roster).map(({ id }) => id), ...further]
  return { head: headOf(roster), keys: Object.fromEntries(recipients.map((id) => [id, noise(113)])), box: noise(64) }
}

/** A request of high urgency at the head that the machine knows, unless `changes` say otherwise. */
export async function eventOf(machine: Connection, changes: Partial<EventInput> = {}): Promise<EventInput> {
  const { head, keys } = await sealedFor(machine)
  const timing = { holdMs: 0, expiresInMs: limits.requestMs }
  const sealed = { head, keys, preview: noise(668), body: noise(540) }
  const names = { id: randomId(), thread: randomId(), link: machine.self.id }
  return { type: 'event', request: true, urgency: 'high', ...names, ...timing, ...sealed, ...changes }
}

/** Resolves to the result of each item. Unless a test names a link, a machine has one with the machine's own id. */
export async function batch(
  machine: Connection,
  items: BatchItem[],
  link = machine.self.id,
): Promise<(string | null)[]> {
  return (await machine.call(api.sendBatch, { id: link, head: headOf(await machine.roster()), items })).results
}

/** Sends one item, and throws if it is refused. */
export async function sendItem(machine: Connection, item: BatchItem & { head?: Head; link?: string }): Promise<void> {
  const { head = headOf(await machine.roster()), link = machine.self.id } = item
  const [code] = (await machine.call(api.sendBatch, { id: link, head, items: [item] })).results
  if (code) throw new NodbellError(code as ErrorCode)
}

export async function put(machine: Connection, changes: Partial<EventInput> = {}): Promise<string> {
  const event = await eventOf(machine, changes)
  await sendItem(machine, event)
  return event.id
}

export const notice = { request: false, urgency: 'normal' } as const

export async function reply(device: Connection, machine: Connection, id: string, box = noise(64)): Promise<string> {
  const { head, keys } = await sealedFor(device, machine.self.id)
  await device.call(api.putAnswer, { id, head, answer: { keys, box } })
  return box
}

export async function receipt(machine: Connection, id: string, state: ReceiptState, box = noise(64)): Promise<void> {
  const { keys } = await sealedFor(machine)
  await sendItem(machine, { type: 'receipt', id, state, receipt: { keys, box } })
}

/** A link's long poll. */
export async function poll(
  machine: Connection,
  changes: Partial<InputOf<typeof api.pollLink>> = {},
  signal?: AbortSignal,
): Promise<Progress> {
  const { seq } = headOf(await machine.roster())
  return machine.call(
    api.pollLink,
    { id: machine.self.id, version: '0.2.0', seq, seen: [], read: [], wait: true, ...changes },
    signal,
  )
}

/** What one poll tells of one event. */
export async function wait(
  machine: Connection,
  id: string,
): Promise<{ state: 'answered' | 'waiting' | 'closed'; head: Head; answer: SealedCopy | undefined }> {
  const { head, open, answers } = await poll(machine)
  const answer = answers.find((other) => other.id === id)?.answer
  return { state: answer ? 'answered' : open.includes(id) ? 'waiting' : 'closed', head, answer }
}

export const envelope = (bytes = 64): Envelope => ({ key: noise(113), box: noise(bytes) })

export function reportTo(device: Connection, channel: string, bytes?: number): Extract<BatchItem, { type: 'report' }> {
  return { type: 'report', id: randomId(), device: device.self.id, channel, envelope: envelope(bytes) }
}

/** Leaves an instruction for a link. Resolves to the id of the message. */
export async function instruct(device: Connection, machine: Connection, link = machine.self.id): Promise<string> {
  const message = randomId()
  await device.call(api.putInstruction, { id: link, machine: machine.self.id, message, envelope: envelope() })
  return message
}

export const look = (device: Connection): Promise<Inbox> =>
  device.call(api.readInbox, { known: {}, seq: 0, deletions: 0, wait: false })

/** The long poll of an app that has all of this inbox. */
export function follow(
  device: Connection,
  { changed, head, deletions, statusCursor, linksTag }: Inbox,
): Promise<Inbox> {
  const known = Object.fromEntries(changed.map(({ id, tag }) => [id, tag]))
  return device.call(api.readInbox, { known, seq: head.seq, deletions, statusCursor, linksTag, wait: true })
}

export async function recordOf(device: Connection, id: string): Promise<EventRecord | undefined> {
  return (await look(device)).changed.find((record) => record.id === id)
}

export const stateOf = async (device: Connection, id: string): Promise<string | undefined> =>
  (await recordOf(device, id))?.state

export async function outcomesOf(machine: Connection, id: string): Promise<string[]> {
  return (await machine.call(api.readDeliveries, { id })).deliveries.map((delivery) => delivery.outcome)
}

/** The same member with no session yet, calling another replica. */
export async function through(relay: Relay, member: Connection): Promise<Connection> {
  const { entries } = await member.call(api.readRoster, { after: 0 })
  return connect(member.self, relay, memoryStore({ roster: await member.sync(), entries }))
}

/** Signs in by hand. Resolves to the token. */
export async function signIn(member: Connection, relay = member.relay, origin = relay.origin): Promise<string> {
  const { nonce } = await call(relay, api.nonce, {})
  const proof = await proveMembership(member.self, await member.roster(), { nonce, origin })
  return (await call(relay, api.signIn, { proof })).token
}

export async function subscribe({ push }: Pick<World, 'push'>, device: Connection): Promise<Subscription> {
  const subscription = push.subscribe((await device.call(api.about, {})).vapidKey)
  await device.call(api.subscribe, { endpoint: subscription.endpoint, ...subscription.keys })
  return subscription
}

export const nextPush = async (subscription: Subscription): Promise<PushData> =>
  JSON.parse((await subscription.nextMessage()).text).notification.data

export async function prefer(device: Connection, changes: Partial<Preferences>): Promise<void> {
  await device.call(api.putPreferences, { preferences: { ...defaultPreferences, ...changes } })
}
