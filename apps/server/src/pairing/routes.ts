import { and, eq, isNull, lte } from 'drizzle-orm'
import { limits, NodbellError } from '#protocol'
import type { Handlers } from '../api/handlers.ts'
import { rateLimit } from '../api/rates.ts'
import type { Services } from '../api/services.ts'
import { mailboxes } from '../database/schema.ts'
import { readEntries } from '../roster/entries.ts'

type Names = 'putOffer' | 'readOffer' | 'putWelcome' | 'waitForWelcome'

export function pairingRoutes({ store, clock, polls, rosters }: Services): Handlers<Names> {
  const { db } = store
  const spendOffer = rateLimit(clock, 'pairings from this address', limits.offerBurst, limits.offersPerMinute / 60)
  const isFull = async (): Promise<boolean> => (await db.$count(mailboxes)) >= limits.mailboxes

  /** A mailbox that holds a welcome stays readable after it expires, for a new member that is slow to fetch it. */
  async function find(id: string): Promise<typeof mailboxes.$inferSelect> {
    const [mailbox] = await db.select().from(mailboxes).where(eq(mailboxes.id, id))
    if (!mailbox) throw new NodbellError('code_unknown')
    if (!mailbox.welcome && mailbox.expiresAt <= clock.now()) throw new NodbellError('code_expired')
    return mailbox
  }

  return {
    async putOffer({ id, offer }, peer) {
      // IPv6 addresses are limited by their /48, because one subscriber may own all of its 65,536 /64 networks.
      spendOffer(peer.address().split(':', 3).join(':'))
      if (await isFull()) {
        await store.write(({ tx }) => tx.delete(mailboxes).where(lte(mailboxes.expiresAt, clock.now())))
        if (await isFull()) throw new NodbellError('rate_limited', { detail: 'pairings on this relay' })
      }
      await store.write(({ tx }) =>
        tx
          .insert(mailboxes)
          .values({ id, offer, expiresAt: clock.now() + limits.pairingMs })
          .onConflictDoNothing(),
      )
      if ((await find(id)).offer !== offer) throw new NodbellError('code_used')
      return {}
    },

    async readOffer({ id }) {
      const { offer, welcome } = await find(id)
      if (welcome) throw new NodbellError('code_used')
      return { offer }
    },

    async putWelcome({ id, welcome }, { account }) {
      await find(id)
      await store.write(async ({ tx, hint }) => {
        await tx
          .update(mailboxes)
          .set({ welcome, account })
          .where(and(eq(mailboxes.id, id), isNull(mailboxes.welcome)))
        hint(`mailbox ${id}`)
      })
      if ((await find(id)).account !== account) throw new NodbellError('code_used')
      return {}
    },

    waitForWelcome: ({ id }, peer) =>
      polls.hold<{ welcome?: string; entries?: string[] }>({
        owner: peer.address(),
        most: limits.pollsPerAddress,
        topics: [`mailbox ${id}`],
        peer,
        async look() {
          const { welcome, account, expiresAt } = await find(id)
          if (!welcome || !account) return { news: false, result: {}, againAt: expiresAt }
          const { roster } = await rosters.read(account)
          return { news: true, result: { welcome, entries: await readEntries(db, roster) } }
        },
      }),
  }
}
