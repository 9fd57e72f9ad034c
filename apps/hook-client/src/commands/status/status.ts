import { queuedFiles } from '../../link/queue.ts'
import { loadMachine, type Machine } from '../../machine/machine.ts'
import { noResponse } from '../../machine/network.ts'
import { notPaired } from '../../machine/words.ts'
import { columns } from '../../system/columns.ts'
import { describe } from '../../system/problem.ts'
import { say } from '../../system/terminal.ts'
import { defineCommand } from '../cli/command.ts'
import { installedHooks } from '../install/install.ts'
import { deviceHealth, memberName } from './devices.ts'
import { linkRows } from './link.ts'
import { words } from './words.ts'

type Row = [label: string, text: string]

export const command = defineCommand({
  summary: words.statusSummary,
  options: {},
  async run() {
    const machine = await loadMachine()
    const installed = installedHooks().flatMap(({ title, file, hooks, recipes }): Row[] => [
      ...(hooks ? [[words.hooks, `${title}: ${file}`] as Row] : []),
      ...(recipes.length > 0 ? [[words.recipes, `${recipes.join(', ')}: ${file}`] as Row] : []),
    ])
    const { rows, ok } = machine
      ? await pairingRows(machine)
      : { rows: [[words.machine, notPaired().message] as Row], ok: false }
    if (!installed.some(([label]) => label === words.hooks)) installed.push([words.hooks, words.noHooks])
    say(columns([...rows, ...(await linkRows(machine?.self.id)), ...installed]))
    return ok ? 0 : 1
  },
})

async function pairingRows(machine: Machine): Promise<{ rows: Row[]; ok: boolean }> {
  const signal = noResponse(5000)
  const devices = await deviceHealth(machine, signal).catch((error) => describe(error))
  const ok = typeof devices !== 'string'
  const queued = queuedFiles(machine.self.id).length
  const rows: Row[] = [
    [words.machine, await memberName(machine, machine.self.id)],
    [words.account, machine.self.account],
    [words.relay, `${machine.relay.origin}: ${ok ? words.reachable : devices}`],
    ...(ok ? devices.map(({ name, text }): Row => [words.device, `${name}: ${text}`]) : []),
    ...(queued > 0 ? [[words.queue, words.queued(queued)] as Row] : []),
  ]
  return { rows, ok }
}
