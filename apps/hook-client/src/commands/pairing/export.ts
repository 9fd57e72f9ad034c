import { headOf } from '#protocol'
import { requireMachine } from '../../machine/machine.ts'
import { toSecret } from '../../machine/pairing-file.ts'
import { say } from '../../system/terminal.ts'
import { defineCommand } from '../cli/command.ts'
import { words } from './words.ts'

export const command = defineCommand({
  summary: words.exportSummary,
  details: words.exportDetails,
  options: {},
  async run() {
    const machine = await requireMachine()
    // Pinning today's head keeps a relay from showing a new host a roster from before a removal.
    say(toSecret({ ...machine.pairing, head: await machine.atHead(async (roster) => headOf(roster)) }))
    return 0
  },
})
