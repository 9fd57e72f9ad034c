import { and, desc, eq, sql } from 'drizzle-orm'
import { type api, copyFor, limits, type OutputOf, type Sealed } from '#protocol'
import type { Caller } from '../auth/sessions.ts'
import type { Reader } from '../database/database.ts'
import { among, prepared } from '../database/queries.ts'
import { events, isOpenEvent } from '../database/schema.ts'

type Progress = Pick<OutputOf<typeof api.pollLink>, 'open' | 'answers'>

/** A link's open requests, and their answers that it has not seen. An answer's tag is the revision of its event. */
export async function readProgress(db: Reader, machine: Caller, link: string, seen: string[]): Promise<Progress> {
  const answer = sql<Sealed | null>`case when state = 'answered' and not ${among(events.revision, seen)} then answer end`
  const rows = await prepared(
    db
      .select({ id: events.id, tag: events.revision, answer: answer.mapWith(events.answer) })
      .from(events)
      .where(
        and(
          eq(events.account, machine.account),
          eq(events.machine, machine.id),
          eq(events.request, true),
          eq(events.link, link),
          isOpenEvent,
        ),
      )
      .orderBy(desc(events.createdAt))
      .limit(limits.openEvents),
  )
  return {
    open: rows.map(({ id }) => id),
    answers: rows.flatMap(({ id, tag, answer }) => {
      const copy = answer && copyFor(machine.id, answer)
      return copy ? [{ id, tag, answer: copy }] : []
    }),
  }
}
