import { and, isNull, lt } from 'drizzle-orm'
import { HOUR, limits } from '#protocol'
import type { Services } from './api/services.ts'
import { deletions, deliveries, invites, links, mailboxes, spentNonces } from './database/schema.ts'
import { pruneHistory } from './events/history.ts'
import { jobTopics } from './waiting/hints.ts'

/** Deletes expired data. Resolves to when it should run again. */
export async function cleanUpOldData(services: Services): Promise<number> {
  const { write, hints } = services.store
  const now = services.clock.now()
  const longAgo = now - limits.historyMs
  await pruneHistory(services)
  await services.sessions.prune()
  await write(async ({ tx }) => {
    await tx.delete(deletions).where(lt(deletions.createdAt, longAgo))
    await tx.delete(deliveries).where(and(isNull(deliveries.event), lt(deliveries.createdAt, longAgo)))
    // Invites and mailboxes are kept for a while after they expire, so that a late user is told "expired" and not
    // "unknown".
    await tx.delete(invites).where(lt(invites.expiresAt, longAgo))
    await tx.delete(mailboxes).where(lt(mailboxes.expiresAt, now - HOUR))
    // An hour also covers replicas whose clocks differ.
    await tx.delete(spentNonces).where(lt(spentNonces.expiresAt, now - HOUR))
    await tx.delete(links).where(lt(links.until, now - HOUR))
  })
  // Every job is woken, in case a notification from another replica was lost unnoticed.
  for (const topic of jobTopics) hints.tell(topic, now)
  return now + HOUR
}
