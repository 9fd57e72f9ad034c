import { headOf, NodbellError, verifyRoster } from '#protocol'
import { version } from '../../../../package.json'
import type { Handlers } from '../api/handlers.ts'
import type { Services } from '../api/services.ts'
import { saveRoster } from '../auth/rosters.ts'
import { accounts, entries } from '../database/schema.ts'
import { appOrigin } from '../system/settings.ts'
import { spendInvite } from './invites.ts'
import { removeAccount } from './queries.ts'

export function accountRoutes(services: Services): Handlers<'about' | 'createAccount' | 'deleteAccount'> {
  const { settings, store, clock, rosters, secrets, log } = services
  return {
    async about() {
      return { version, vapidKey: (await secrets()).vapid.publicKey, now: clock.now(), app: appOrigin(settings) }
    },

    async createAccount({ invite, entry }) {
      const roster = await verifyRoster([entry])
      const { account } = roster
      const createdAt = clock.now()
      const created = await store.write(async ({ tx }) => {
        const spending = await spendInvite(tx, invite, account, createdAt)
        const inserted = await tx
          .insert(accounts)
          .values({ id: account, createdAt, head: headOf(roster).hash, bytes: 0, deletions: 0 })
          .onConflictDoNothing()
          .returning()
        if (inserted.length === 0) return false
        // Not a retry: the account was removed since, and its old invite must not bring it back.
        if (spending === 'spent before') throw new NodbellError('invite_used')
        await tx.insert(entries).values({ account, seq: 1, entry, createdAt })
        await saveRoster(tx, roster)
        return true
      })
      if (created) log('info', 'account created', { account })
      return {}
    },

    async deleteAccount(_, caller) {
      await rosters.changeAs(caller, (write) => removeAccount(write, caller.account))
      log('info', 'account deleted', { account: caller.account })
      return {}
    },
  }
}
