// Events for the load generator. Each machine seals one for real and sends it under many ids, which no relay can tell.
import {
  API_ROOT,
  type api,
  type Draft,
  headOf,
  type InputOf,
  limits,
  prepareEvent,
  randomId,
  sealEvent,
} from '#protocol'
import { draftOf } from '../../test/rigs/members.ts'
import type { Member } from './accounts.ts'
import type { Shot } from './load.ts'

export type Sender = {
  headers: Record<string, string>
  /** How many entries its roster has. */
  seq: number
  put(id?: string, changes?: Partial<InputOf<typeof api.putEvent>>): Shot
}

export async function senderOf(machine: Member, changes: Partial<Draft> = {}): Promise<Sender> {
  const roster = await machine.sync()
  const event = await prepareEvent(machine.self, draftOf(changes))
  const { request, urgency, thread } = event.preview
  const usual = { head: headOf(roster), request, urgency, thread, ...(await sealEvent(machine.self, roster, event)) }
  const bodyWith = (changed?: object): Buffer =>
    Buffer.from(
      JSON.stringify({ ...usual, holdMs: limits.holdMs, expiresInMs: limits.requestMs, supersedes: false, ...changed }),
    )
  const held = bodyWith()
  const headers = { 'content-type': 'application/json', authorization: `Bearer ${await machine.store.loadSession()}` }
  return {
    headers,
    seq: roster.hashes.length,
    put: (id = randomId(), changed) => ({
      method: 'PUT',
      path: `${API_ROOT}/events/${id}`,
      headers,
      body: changed ? bodyWith(changed) : held,
    }),
  }
}

export const notice = { request: false, urgency: 'normal' } as const

/** Returns a function that goes round the list for ever. */
export function inRotation<T>(items: T[]): () => T {
  let turn = 0
  return () => items[turn++ % items.length] as T
}
