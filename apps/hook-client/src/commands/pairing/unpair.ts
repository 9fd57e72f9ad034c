import { loadMachine } from '../../machine/machine.ts'
import { refuseWithSecret, replacePairing } from '../../machine/pairing-file.ts'
import { say } from '../../system/terminal.ts'
import { defineCommand } from '../cli/command.ts'
import { installedHooks } from '../install/install.ts'
import { leave } from './leave.ts'
import { words } from './words.ts'

export const command = defineCommand({
  summary: words.unpairSummary,
  options: {},
  async run() {
    refuseWithSecret()
    const machine = await loadMachine()
    if (machine) {
      await leave(machine)
      await replacePairing(machine.pairing, undefined)
    }
    say(machine ? words.unpaired : words.wasNotPaired)
    if (installedHooks().length > 0) say(words.hooksStay)
    return 0
  },
})
