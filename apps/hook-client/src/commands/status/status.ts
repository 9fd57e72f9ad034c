import { flushQuietly, noResponse } from '../../events/notify.ts'
import { queuedFiles } from '../../events/queue.ts'
import { notPaired } from '../../events/reach.ts'
import { loadMachine, type Machine } from '../../machine/machine.ts'
import { columns } from '../../system/columns.ts'
import { describe } from '../../system/problem.ts'
import { say } from '../../system/terminal.ts'
import { defineCommand } from '../cli/command.ts'
import { installedHooks } from '../install/install.ts'
import { deviceHealth, memberName } from './devices.ts'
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
    say(columns([...rows, ...installed]))
    return ok ? 0 : 1
  },
})

async function pairingRows(machine: Machine): Promise<{ rows: Row[]; ok: boolean }> {
  const signal = noResponse(5000)
  const devices = await deviceHealth(machine, signal).catch((error) => describe(error))
  const ok = typeof devices !== 'string'
  if (ok) await flushQuietly(machine, signal)
  const queued = queuedFiles(machine).length
  const rows: Row[] = [
    [words.machine, await memberName(machine, machine.self.id)],
    [words.account, machine.self.account],
    [words.relay, `${machine.relay.origin}: ${ok ? words.reachable : devices}`],
    ...(ok ? devices.map(({ name, text }): Row => [words.device, `${name}: ${text}`]) : []),
    ...(queued > 0 ? [[words.queue, words.queued(queued)] as Row] : []),
  ]
  return { rows, ok }
}
