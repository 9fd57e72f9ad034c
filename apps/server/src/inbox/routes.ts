import { and, eq } from 'drizzle-orm'
import { type api, headOf, type InputOf, limits, NodbellError, type OutputOf } from '#protocol'
import type { Handlers } from '../api/handlers.ts'
import type { Services } from '../api/services.ts'
import type { Caller } from '../auth/sessions.ts'
import { events } from '../database/schema.ts'
import { visibleTo } from '../events/queries.ts'
import { createKeyedQueue } from '../waiting/batches.ts'
import type { Look } from '../waiting/polls.ts'
import { type Listed, readDeletions, viewOf } from './queries.ts'

type Inbox = OutputOf<typeof api.readInbox>

const idsOf = (listed: Listed[]): string[] => listed.map(({ id }) => id)

export function inboxRoutes(services: Services): Handlers<'readInbox' | 'readHistory' | 'readBody'> {
  const { store, clock, rosters, polls } = services
  const { db } = store
  // These reads can be large, so one account takes one connection for them, however many it asks for at once.
  const enqueue = createKeyedQueue()

  /** Compares what is there with what the app has. There is no cursor, since commits do not arrive in the order of any number. */
  async function look(device: Caller, { known, seq, deletions }: InputOf<typeof api.readInbox>): Promise<Look<Inbox>> {
    const now = clock.now()
    const account = await rosters.readAs(device)
    const view = viewOf(db, device, account, now)
    const [open, newest] = [await view.open(), await view.page()]
    const listed = new Map([...newest, ...open].map((event) => [event.id, event]))
    for (const event of await view.list(Object.keys(known).filter((id) => !listed.has(id)))) listed.set(event.id, event)

    const result: Inbox = {
      head: headOf(account.roster),
      now,
      ...{ statuses: [], statusCursor: 0, links: [], linksTag: '' },
      open: idsOf(open),
      newest: idsOf(newest),
      changed: await view.records(idsOf([...listed.values()].filter(({ id, tag }) => known[id] !== tag))),
      missing: Object.keys(known).filter((id) => !listed.has(id)),
      ...(await readDeletions(db, account, deletions)),
    }
    const changes = result.changed.length + result.missing.length
    const news = changes > 0 || result.head.seq !== seq || result.deletions !== deletions
    return { result, news, againAt: Math.min(...open.map(({ lapsesAt }) => lapsesAt)) }
  }

  return {
    async readInbox(input, device, peer) {
      const lookInTurn = (): Promise<Look<Inbox>> => enqueue(device.account, () => look(device, input))
      if (!input.wait) return (await lookInTurn()).result
      const inbox = await polls.hold({
        owner: device.id,
        most: limits.pollsPerDevice,
        topics: [`inbox ${device.account}`, `roster ${device.account}`],
        peer,
        look: lookInTurn,
      })
      return { ...inbox, now: clock.now() }
    },

    readHistory: ({ before }, device) =>
      enqueue(device.account, async () => {
        const view = viewOf(db, device, await rosters.readAs(device), clock.now())
        return { events: await view.records(idsOf(await view.page(before))) }
      }),

    readBody: ({ id }, device) =>
      enqueue(device.account, async () => {
        const [event] = await db
          .select({ body: events.body })
          .from(events)
          .where(and(visibleTo(device), eq(events.id, id)))
        if (!event) throw new NodbellError('unknown_event')
        return event
      }),
  }
}
