import { and, eq, inArray } from 'drizzle-orm'
import { combineRoster, headOf, NodbellError, verifyRoster } from '#protocol'
import { version } from '../../../../package.json'
import type { Handlers } from '../api/handlers.ts'
import type { Services } from '../api/services.ts'
import { accounts, entries } from '../database/schema.ts'
import { saveEntries } from '../roster/entries.ts'
import { appOrigin } from '../system/settings.ts'
import { checkInvite, spendInvite } from './invites.ts'
import { removeAccount } from './queries.ts'
import { checkOrigin } from './sign-in.ts'

export function accountRoutes(
  services: Services,
): Handlers<'about' | 'createAccount' | 'deleteAccount' | 'readMembers'> {
  const { settings, store, clock, rosters, secrets, activity, log } = services
  return {
    async about() {
      return { version, vapidKey: (await secrets()).vapid.publicKey, now: clock.now(), app: appOrigin(settings) }
    },

    async createAccount({ invite, entry, entries = [], origin }) {
      if (origin) checkOrigin(origin, settings)
      const founded = await verifyRoster([entry])
      const { account } = founded
      const createdAt = clock.now()
      // The invite is checked first, because the remaining entries may take seconds to verify.
      await checkInvite(store.db, invite, account, createdAt)
      const { roster, added, state } = await combineRoster(founded, entries)
      if (state !== 'whole') throw new NodbellError('bad_entry')
      const created = await store.write(async ({ tx }) => {
        const inserted = await tx
          .insert(accounts)
          .values({ id: account, createdAt, head: headOf(roster).hash, bytes: 0, deletions: 0 })
          .onConflictDoNothing()
          .returning()
        if (inserted.length === 0) return false
        await spendInvite(tx, invite, account, createdAt)
        await saveEntries(tx, roster, [entry, ...added], createdAt)
        return true
      })
      if (created) log('info', 'account created', { account })
      return {}
    },

    async readMembers(_, caller) {
      const { roster, restoredAt } = await rosters.readAs(caller)
      const { members } = roster
      const seen = await activity.read(
        caller.account,
        members.map(({ id }) => id),
      )
      const isAddition = inArray(
        entries.seq,
        members.map(({ addedAt }) => addedAt),
      )
      const added = await store.db
        .select({ seq: entries.seq, at: entries.createdAt })
        .from(entries)
        .where(and(eq(entries.account, caller.account), isAddition))
      return {
        restoredAt: restoredAt ?? undefined,
        members: members.map(({ id, addedAt }) => ({
          id,
          addedAt: added.find(({ seq }) => seq === addedAt)?.at ?? 0,
          seenAt: seen.get(id)?.seenAt,
          version: seen.get(id)?.version ?? undefined,
          outdated: seen.get(id)?.outdated ?? false,
        })),
      }
    },

    async deleteAccount(_, caller) {
      await rosters.changeAs(caller, (write) => removeAccount(write, caller.account))
      log('info', 'account deleted', { account: caller.account })
      return {}
    },
  }
}
