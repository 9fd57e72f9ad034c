import { hasCode } from '#protocol'
import type { Machine } from '../../machine/machine.ts'
import { noResponse } from '../../machine/network.ts'
import { deleteStore } from '../../machine/store.ts'
import { describe } from '../../system/problem.ts'
import { warn } from '../../system/terminal.ts'
import { words } from './words.ts'

const LEAVE_MS = 5000

/** Takes the machine off its roster if the relay can be reached, and deletes its roster, session and queue either way. */
export async function leave(machine: Machine): Promise<void> {
  try {
    await machine.append({ op: 'remove', member: machine.self.id }, noResponse(LEAVE_MS))
  } catch (error) {
    const roster = await machine.roster()
    const isOut = machine.self.id in roster.removed || hasCode(error, 'member_removed', 'unknown_account')
    if (!isOut) warn(words.stillListed(describe(error)))
  }
  deleteStore(machine.self.id)
}
