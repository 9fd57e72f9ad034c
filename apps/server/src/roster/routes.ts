import { combineRoster, hasCode, headOf, NodbellError } from '#protocol'
import type { Handlers } from '../api/handlers.ts'
import type { Services } from '../api/services.ts'
import { applyRosterChanges } from './effects.ts'
import { readEntries, saveEntries } from './entries.ts'

export function rosterRoutes({ store, rosters, clock }: Services): Handlers<'readRoster' | 'appendRoster'> {
  return {
    async readRoster({ after }, caller) {
      const { roster } = await rosters.readAs(caller)
      return { head: headOf(roster), entries: await readEntries(store.db, roster, after) }
    },

    async appendRoster({ id, entries: offered }) {
      // Anyone may call this, so the entries are verified before the account is locked.
      for (let stored = false; !stored; ) {
        const { roster: before } = await rosters.read(id)
        const { roster, added, state } = await combineRoster(before, offered).catch((error: unknown) => {
          throw hasCode(error, 'old_head') ? new NodbellError('relay_behind') : error
        })
        if (state !== 'whole') throw new NodbellError('old_head')
        if (added.length === 0) break
        stored = await rosters.change(id, async (write, account) => {
          if (account.head !== headOf(before).hash) return false
          const createdAt = clock.now()
          await saveEntries(write.tx, roster, added, createdAt)
          await applyRosterChanges(write, account, roster, createdAt)
          return true
        })
      }
      return {}
    },
  }
}
