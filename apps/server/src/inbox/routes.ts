import { hash } from 'node:crypto'
import { and, eq } from 'drizzle-orm'
import { type api, headOf, type InputOf, limits, NodbellError, type OutputOf } from '#protocol'
import type { Handlers } from '../api/handlers.ts'
import type { Services } from '../api/services.ts'
import type { Caller } from '../auth/sessions.ts'
import { events } from '../database/schema.ts'
import { onlineLinks, visibleTo } from '../events/queries.ts'
import { readStatuses } from '../events/statuses.ts'
import { createKeyedQueue } from '../waiting/batches.ts'
import type { Look } from '../waiting/polls.ts'
import { readDeletions, viewOf } from './queries.ts'

type Inbox = OutputOf<typeof api.readInbox>

const idsOf = (listed: { id: string }[]): string[] => listed.map(({ id }) => id)

export function inboxRoutes(services: Services): Handlers<'readInbox' | 'readHistory' | 'readBody'> {
  const { store, clock, rosters, polls } = services
  const { db } = store
  // These reads can be large, so each account's are queued, and use only one database connection.
  const enqueue = createKeyedQueue()

  /**
   * Compares the stored events with those that the app has. A cursor would miss some, because transactions do not
   * commit in the order of any sequence.
   */
  async function look(device: Caller, input: InputOf<typeof api.readInbox>): Promise<Look<Inbox>> {
    const { known, seq, deletions, statusCursor, linksTag } = input
    const now = clock.now()
    const account = await rosters.readAs(device)
    const links = await onlineLinks(db, { account: account.id, now })
    const view = viewOf(db, device, account, idsOf(links), now)
    const [open, newest] = [await view.open(), await view.page()]
    const listed = new Map([...newest, ...open].map((event) => [event.id, event]))
    for (const event of await view.list(Object.keys(known).filter((id) => !listed.has(id)))) listed.set(event.id, event)

    const result: Inbox = {
      head: headOf(account.roster),
      now,
      open: idsOf(open),
      newest: idsOf(newest),
      changed: await view.records(idsOf([...listed.values()].filter(({ id, tag }) => known[id] !== tag))),
      missing: Object.keys(known).filter((id) => !listed.has(id)),
      ...(await readDeletions(db, account, deletions)),
      ...(await readStatuses(db, account, device.id, statusCursor ?? 0)),
      links: links.map(({ id, machine }) => ({ id, machine })),
      linksTag: hash('sha256', idsOf(links).join(), 'base64url').slice(0, 16),
    }
    const changes = result.changed.length + result.missing.length
    const news =
      changes > 0 ||
      result.head.seq !== seq ||
      result.deletions !== deletions ||
      result.statusCursor !== (statusCursor ?? result.statusCursor) ||
      result.linksTag !== (linksTag ?? result.linksTag)
    // A lease expires without a write, and so without a hint. The poll has to check again at that time.
    return { result, news, againAt: Math.min(...links.map(({ until }) => until)) }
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
        const now = clock.now()
        const online = idsOf(await onlineLinks(db, { account: device.account, now }))
        const view = viewOf(db, device, await rosters.readAs(device), online, now)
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
