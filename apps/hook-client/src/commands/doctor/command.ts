import { attempt, type Finding } from '../../agents/finding.ts'
import { setups } from '../../agents/setups.ts'
import { columns } from '../../system/columns.ts'
import { say } from '../../system/terminal.ts'
import { defineCommand } from '../cli/command.ts'
import { checkAgent } from './agent.ts'
import { checkClient, checkConfig, checkNode, checkShell } from './client.ts'
import { checkRelay } from './relay.ts'
import { words } from './words.ts'

const MARKS = { ok: '✓', warning: '!', fault: '✗' }

export const command = defineCommand({
  summary: words.summary,
  details: words.details,
  options: { json: { type: 'boolean', help: words.jsonOption } },
  async run({ json }) {
    const findings: Finding[] = [
      ...checkNode(),
      ...(await attempt('client', checkClient)),
      ...(await attempt('config', checkConfig)),
      ...checkShell(),
      ...(await Promise.all(setups.map((setup) => attempt('agent', () => checkAgent(setup))))).flat(),
      ...(await attempt('pairing', checkRelay)),
    ]
    const count = (wanted: Finding['status']): number => findings.filter(({ status }) => status === wanted).length
    if (json) process.stdout.write(`${JSON.stringify({ ok: count('fault') === 0, findings }, null, 2)}\n`)
    else {
      say(columns(findings.map(({ check, status, message }) => [`${MARKS[status]} ${check}`, message])))
      say(`\n${count('fault') > 0 ? words.faults(count('fault')) : words.noFaults}`)
    }
    return count('fault') > 0 ? 1 : 0
  },
})
