// The usual size of things, and ten times that or more.
import { setTimeout as sleep } from 'node:timers/promises'
import { extendRoster, limits, prepareEvent, randomId, sealEvent, signEntry } from '#protocol'
import { draftOf } from '../../test/rigs/members.ts'
import { repeat } from '../measure/statistics.ts'
import { type Account, type Member, openAccount } from '../stage/accounts.ts'
import { inRotation, notice, senderOf, sendersOf } from '../stage/events.ts'
import { fire, type Shot } from '../stage/load.ts'
import type { Site } from '../stage/site.ts'

/** Each leaves room for two more members, of which one a device. */
export const sizes = {
  small: { devices: 2, machines: 3, entries: 5, events: 100, rows: 0, bodyBytes: 1000 },
  large: {
    devices: 9,
    machines: 189,
    entries: 2000,
    events: 50_000,
    rows: 1_000_000,
    bodyBytes: limits.bodyBytes - 4096,
  },
}
export type Size = typeof sizes.small

export const textOf = ({ bodyBytes }: Size): string => 'All of the tests pass. '.repeat(bodyBytes / 23)

/** An account of this size, as yet without history. */
export async function accountOf(site: Site, size: Size): Promise<Account> {
  const account = await openAccount(site, size)
  await lengthenRoster(account, size.entries)
  return account
}

/** As if one machine had joined and left, time after time. */
async function lengthenRoster({ phone, machines }: Account, length: number): Promise<void> {
  let roster = await phone.roster()
  const { sealKey, name } = roster.members[0] as (typeof roster.members)[0]
  const entries: string[] = []
  while (roster.hashes.length < length) {
    const last = roster.members.at(-1)?.id as string
    const isThere = entries.length % 2 === 1
    const entry = await signEntry(
      phone.self,
      roster,
      isThere ? { op: 'remove', member: last } : { op: 'add', role: 'machine', signKey: sealKey, sealKey, name },
    )
    roster = await extendRoster(roster, [entry])
    entries.push(entry)
  }
  await phone.store.saveRoster(roster, entries)
  await phone.sync()
  await shareRoster(phone, machines)
}

/** Spares each member the work of verifying what the phone has verified. */
export async function shareRoster(phone: Member, others: Member[]): Promise<void> {
  const [roster, entries] = [await phone.roster(), await phone.store.loadEntries()]
  for (const { store } of others) await store.saveRoster(roster, entries)
}

const EVENTS_PER_THREAD = 20

/** Finished turns that a device can verify. To save minutes, those of a thread share a content key, and one rings. */
export async function addHistory(site: Site, { phone, machines }: Account, { events }: Size): Promise<void> {
  await shareRoster(phone, machines)
  const roster = await phone.roster()
  const nextMachine = inRotation(
    await Promise.all(machines.map(async (machine) => ({ machine, sender: await senderOf(machine) }))),
  )
  const threads = await repeat(events / EVENTS_PER_THREAD, async (thread) => {
    const { machine, sender } = nextMachine()
    const body = {
      subject: { kind: 'finished', message: `Task number ${thread} is done.`, running: [] as string[] },
    } as const
    const event = await prepareEvent(machine.self, draftOf({ ...notice, conversation: `task ${thread}`, body }))
    const { keys, body: sealedBody } = await sealEvent(machine.self, roster, event)
    const turn = async (_: unknown, place: number): Promise<Shot> => {
      const id = randomId()
      const { preview } = await sealEvent(
        machine.self,
        { ...roster, members: [] },
        { ...event, draft: { ...event.draft, id } },
      )
      return sender.batch(
        sender.event(id, {
          request: false,
          urgency: place === 0 ? 'normal' : 'none',
          thread: event.preview.thread,
          holdMs: 0,
          keys,
          preview,
          body: sealedBody,
        }),
      )
    }
    return Promise.all(Array.from({ length: EVENTS_PER_THREAD }, turn))
  })
  // No faster than the machines' limits allow.
  for (const shots = threads.flat(); shots.length > 0; ) {
    const batch = shots.splice(0, machines.length * EVENTS_PER_THREAD)
    await Promise.all([fire(site.relay.port, batch.length, inRotation(batch)), shots.length > 0 && sleep(1500)])
  }
}

/** Closed events of a thousand other accounts, each with one delivery. */
export async function addStrangers(site: Site, { rows }: Size): Promise<void> {
  const now = Date.now()
  const each = `from (select 'stranger' || lpad((n / 500)::text, 14, '0') as account, lpad(n::text, 22, '0') as id, n
    from generate_series(1, ${rows / 2}) as n) as numbered`
  await site.execute(`
    insert into accounts (id, created_at, head, bytes, deletions) select distinct account, ${now}, '', 0, 0 ${each};
    insert into events (account, id, machine, thread, request, urgency, state, revision, created_at, expires_at, bytes, keys, preview, body)
      select account, id, account, account, false, 'normal', 'noted', '', ${now} - n, ${now}, 0, '{}', '', '' ${each};
    insert into deliveries (id, account, device, kind, event, outcome, attempts, deferred, created_at, expires_at, tried_at)
      select id, account, account, 'event', id, 'accepted', 1, false, ${now} - n, ${now}, ${now} - n ${each};
    analyze`)
}

/** A status for each of the history's conversations. The relay cannot tell that they are all alike, but an app would. */
export async function addStatuses(site: Site, account: Account, { events }: Size): Promise<void> {
  const nextSender = inRotation(await sendersOf([account]))
  await fire(site.relay.port, events / EVENTS_PER_THREAD, () => {
    const { batch, status } = nextSender()
    return batch(status(randomId()))
  })
}

export async function fill(site: Site, size: Size): Promise<Account> {
  await addStrangers(site, size)
  const account = await accountOf(site, size)
  await addHistory(site, account, size)
  return account
}
