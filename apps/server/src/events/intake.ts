// Events from many machines share one transaction, whose number of statements does not grow with theirs.
import { eq, sql } from 'drizzle-orm'
import { limits, NodbellError } from '#protocol'
import type { Services } from '../api/services.ts'
import { checkSealedFor } from '../auth/heads.ts'
import { type Account, checkMember } from '../auth/rosters.ts'
import type { Queries } from '../database/database.ts'
import { given, prepared } from '../database/queries.ts'
import { accounts, isOpenEvent } from '../database/schema.ts'
import type { Write } from '../database/store.ts'
import { inBatches } from '../waiting/batches.ts'
import { type Arrival, sizeOf, storeArrivals } from './insert.ts'
import { reserve } from './quota.ts'

/** What the database knows that bears on an arrival. */
interface Precedent {
  /** The machine that has used this id. */
  sender: string | null
  deleted: boolean
  waiting: number
}

type Verdict = NodbellError | 'stored' | 'account is busy'

const BATCH_EVENTS = 256
const BATCH_BYTES = 4 * 1024 * 1024

/** The function that stores an event with its deliveries, and resolves once both are committed. */
export function createIntake({ store, rosters, clock }: Services): (arrival: Arrival) => Promise<void> {
  const joinBatch = inBatches<Arrival, Verdict>((arrivals) => {
    store.checkSpace()
    const ids = arrivals.map(({ machine }) => machine.account)
    return store.write(async (write) => admit(write, await rosters.lockFree(write.tx, ids), arrivals, clock.now()))
  }, newBatchFilter)

  return async (arrival) => {
    const { account: id } = arrival.machine
    let verdict: Verdict | undefined = await joinBatch(arrival)
    // A batch waits for no account, so that one with a long transaction holds up only its own events.
    if (verdict === 'account is busy') {
      ;[verdict] = await rosters.change(id, (write, account) =>
        admit(write, new Map([[id, account]]), [arrival], clock.now()),
      )
    }
    if (verdict instanceof NodbellError) throw verdict
  }
}

/** One event of each machine and of each id, so that no arrival in a batch depends on another. */
function newBatchFilter(): (arrival: Arrival) => boolean {
  const [machines, ids] = [new Set<string>(), new Set<string>()]
  let bytes = 0
  return ({ machine, event }) => {
    const isNext = !machines.has(machine.id)
    machines.add(machine.id)
    if (!isNext || ids.has(event.id) || ids.size >= BATCH_EVENTS || bytes >= BATCH_BYTES) return false
    ids.add(event.id)
    bytes += event.body.length
    return true
  }
}

async function admit(write: Write, locked: Map<string, Account>, arrivals: Arrival[], now: number): Promise<Verdict[]> {
  const precedents = await readPrecedents(write.tx, arrivals)
  const fresh: Arrival[] = []
  const verdicts: Verdict[] = []
  for (const [index, arrival] of arrivals.entries()) {
    const account = locked.get(arrival.machine.account)
    try {
      if (account && isFresh(arrival, account, precedents[index] as Precedent)) {
        if (!(await reserve(write, account, sizeOf(arrival)))) throw new NodbellError('storage_full')
        fresh.push(arrival)
      }
      verdicts.push(account ? 'stored' : 'account is busy')
    } catch (error) {
      if (!(error instanceof NodbellError)) throw error
      verdicts.push(error)
    }
  }
  if (fresh.length > 0) await storeArrivals(write, fresh, now)
  const sizes = [...locked.values()].map(({ id, bytes }) => ({ id, bytes }))
  await prepared(
    write.tx
      .update(accounts)
      .set({ bytes: sql`given.bytes` })
      .from(given(sizes, 'id text, bytes bigint'))
      .where(eq(accounts.id, sql`given.id`)),
  )
  return verdicts
}

/** False for a retry of what is stored already. Throws for an event that is refused. */
function isFresh({ machine, event }: Arrival, account: Account, { sender, deleted, waiting }: Precedent): boolean {
  checkMember(account, machine)
  checkSealedFor(account.roster, event.head, event.keys, account.devices)
  if (deleted) throw new NodbellError('event_deleted')
  if (sender === machine.id) return false
  if (sender) throw new NodbellError('forbidden')
  if (event.request && waiting >= limits.waitingPerMachine) throw new NodbellError('too_many_waiting')
  return true
}

function readPrecedents(tx: Queries, arrivals: Arrival[]): Promise<Precedent[]> {
  const rows = arrivals.map(({ machine, event: { id, request } }, place) => ({
    place,
    account: machine.account,
    machine: machine.id,
    id,
    request,
  }))
  return prepared(
    tx
      .select({
        sender: sql<string | null>`(select machine from events where account = given.account and id = given.id)`,
        deleted: sql<boolean>`coalesce((select true from deletions where account = given.account and event = given.id), false)`,
        waiting: sql<number>`(
          select count(*)::int from events
          where given.request and account = given.account and machine = given.machine
            and request and ${isOpenEvent} and state <> 'handed_back')`,
      })
      .from(given(rows, 'place int, account text, machine text, id text, request boolean'))
      .orderBy(sql`place`),
  )
}
