import { and, desc, eq, sql } from 'drizzle-orm'
import { type api, copyFor, limits, type OutputOf, type Sealed } from '#protocol'
import type { Caller } from '../auth/sessions.ts'
import type { Reader } from '../database/database.ts'
import { among, statement } from '../database/queries.ts'
import { events, isOpenEvent } from '../database/schema.ts'

type Progress = Pick<OutputOf<typeof api.pollLink>, 'open' | 'answers'>

const selectOpen = statement(['account', 'machine', 'link', 'seen'], (db, { account, machine, link, seen }) => {
  const answer = sql<Sealed | null>`case when state = 'answered' and not ${among(events.revision, seen)} then answer end`
  const isOwn = and(eq(events.account, account), eq(events.machine, machine), eq(events.link, link))
  return db
    .select({ id: events.id, tag: events.revision, answer: answer.mapWith(events.answer) })
    .from(events)
    .where(and(isOwn, eq(events.request, true), isOpenEvent))
    .orderBy(desc(events.createdAt))
    .limit(limits.openEvents)
})

/** A link's open requests, and their answers that it has not seen. An answer's tag is the revision of its event. */
export async function readProgress(db: Reader, machine: Caller, link: string, seen: string[]): Promise<Progress> {
  const rows = await selectOpen(db, { account: machine.account, machine: machine.id, link, seen })
  return {
    open: rows.map(({ id }) => id),
    answers: rows.flatMap(({ id, tag, answer }) => {
      const copy = answer && copyFor(machine.id, answer)
      return copy ? [{ id, tag, answer: copy }] : []
    }),
  }
}
