// Batches for the load generator. Each machine seals one event and one status for real, and sends them under many
// ids, which no relay can tell.
import {
  API_ROOT,
  type BatchItem,
  type EventDraft,
  headOf,
  limits,
  prepareEvent,
  randomId,
  sealEvent,
  sealStatus,
} from '#protocol'
import { draftOf } from '../../test/rigs/members.ts'
import type { Account, Member } from './accounts.ts'
import type { Shot } from './load.ts'

/** One machine with one link, whose id is the machine's. An item is given as its JSON. */
export type Sender = {
  event(id?: string, changes?: Partial<Extract<BatchItem, { type: 'event' }>>): string
  status(conversation: string): string
  batch(...items: string[]): Shot
  poll: Shot
}

export async function headersOf({ store, sync }: Member): Promise<Record<string, string>> {
  // This signs the member in.
  await sync()
  return { 'content-type': 'application/json', authorization: `Bearer ${await store.loadSession()}` }
}

export async function senderOf(machine: Member, changes: Partial<EventDraft> = {}): Promise<Sender> {
  const { self } = machine
  const headers = await headersOf(machine)
  const roster = await machine.roster()
  const [head, path] = [headOf(roster), `${API_ROOT}/links/${self.id}`]
  const prepared = await prepareEvent(self, draftOf(changes))
  const { request, urgency, thread, context } = prepared.preview
  const timing = { holdMs: limits.holdMs, expiresInMs: limits.requestMs }
  const event = { type: 'event', request, urgency, thread, ...timing, ...(await sealEvent(self, roster, prepared)) }
  const status = await sealStatus(self, roster, {
    conversation: thread,
    link: self.id,
    at: Date.now(),
    since: Date.now(),
    state: 'working',
    title: 'Fix the checkout tests',
    context,
    can: ['watch', 'say', 'stop'],
    saysAs: 'user',
    restrictions: [],
    blocked: [],
    messages: [],
  })
  // Written out once, so that the generator spends little on each.
  const [eventJson, statusJson] = [JSON.stringify(event), JSON.stringify({ type: 'status', status })]
  const withId = (id: string, json: string): string => `{"id":"${id}",${json.slice(1)}`
  const poll = { version: 'bench', seq: head.seq, seen: [], read: [], wait: true }
  return {
    event: (id = randomId(), changed) => withId(id, changed ? JSON.stringify({ ...event, ...changed }) : eventJson),
    status: (conversation) => withId(conversation, statusJson),
    batch: (...items) => ({
      method: 'POST',
      path: `${path}/batch`,
      headers,
      body: `{"head":${JSON.stringify(head)},"items":[${items}]}`,
    }),
    poll: { method: 'POST', path: `${path}/poll`, headers, body: JSON.stringify(poll) },
  }
}

/** One for each machine of these accounts, made one account after the other. */
export async function sendersOf(accounts: Account[], changes?: Partial<EventDraft>): Promise<Sender[]> {
  const senders: Sender[] = []
  for (const { machines } of accounts)
    senders.push(...(await Promise.all(machines.map((one) => senderOf(one, changes)))))
  return senders
}

export const notice = { request: false, urgency: 'normal' } as const

/** Returns a function that goes round the list for ever. */
export function inRotation<T>(items: T[]): () => T {
  let turn = 0
  return () => items[turn++ % items.length] as T
}
