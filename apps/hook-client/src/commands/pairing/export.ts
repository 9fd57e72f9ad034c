import { currentMember, headOf, SECOND } from '#protocol'
import { requireMachine } from '../../machine/machine.ts'
import { noResponse } from '../../machine/network.ts'
import { toSecret } from '../../machine/pairing-file.ts'
import { describe } from '../../system/problem.ts'
import { say, warn } from '../../system/terminal.ts'
import { defineCommand } from '../cli/command.ts'
import { words } from './words.ts'

const WAIT_MS = 5 * SECOND

export const command = defineCommand({
  summary: words.exportSummary,
  details: words.exportDetails,
  options: {},
  async run() {
    const machine = await requireMachine()
    try {
      // With this in the roster, the app can name the machines to export again when a device is removed.
      const signal = noResponse(WAIT_MS)
      const roster = await machine.sync(undefined, signal)
      if (!currentMember(roster, machine.self.id)?.isExported) await machine.append({ op: 'export' }, signal)
    } catch (error) {
      warn(words.exportedOffline(describe(error)))
    }
    // Pinning today's head keeps a relay from showing a new host a roster from before a removal.
    say(toSecret({ ...machine.pairing, head: await machine.atHead(async (roster) => headOf(roster)) }))
    return 0
  },
})
