import * as v from 'valibot'
import { retry } from '#protocol'
import { adapters } from '../agents/adapters.ts'
import { hearAgent } from '../agents/exchange.ts'
import { defineCommand } from '../commands/cli/command.ts'
import { CHORE_MS, isTaken, takeChore } from '../events/chores.ts'
import { noResponse } from '../events/notify.ts'
import { flush, queuedFiles } from '../events/queue.ts'
import { loadReach } from '../events/reach.ts'
import { requireMachine } from '../machine/machine.ts'
import { log } from '../system/log.ts'
import { describe, Problem } from '../system/problem.ts'
import { type Call, Handover } from './call.ts'
import { handle } from './handle.ts'
import { words } from './words.ts'

export const command = defineCommand({
  summary: words.summary,
  details: words.details,
  options: {
    agent: { type: 'string', value: 'NAME', help: words.agentOption(Object.keys(adapters).join(', ')) },
    handover: { type: 'string', value: 'JSON', help: words.handoverOption },
    flush: { type: 'boolean', help: words.flushOption },
  },
  async run({ agent = 'claude', handover, flush: onlyFlush }) {
    if (onlyFlush) return flushForAWhile()
    const load = Object.hasOwn(adapters, agent) && adapters[agent]
    if (!load) throw new Problem(words.unknownAgent(agent))

    const { input, json } = await hearAgent()
    const taken = handover === undefined ? undefined : v.parse(Handover, JSON.parse(handover))
    const occasion = await (await load()).read(json, process.env, taken?.pid)
    if (!occasion) return 0

    const origin = taken ? { ...occasion.origin, pid: taken.pid, blocking: false } : occasion.origin
    const call: Call = {
      agent,
      input,
      at: taken?.at ?? Math.round(Date.now() - process.uptime() * 1000),
      origin,
      // A slip in the settings must not silence the phone, nor a damaged pairing lift the time-out that denies.
      reach: await loadReach((error) => void log(describe(error))),
      request: taken?.request,
    }

    await handle(call, occasion)
    return Number(process.exitCode ?? 0)
  },
})

async function flushForAWhile(): Promise<number> {
  const machine = await requireMachine()
  const signal = noResponse(CHORE_MS)
  // Checked once the chore is free again, so that what a hook queued while it was taken is not left behind.
  while (queuedFiles(machine).length > 0 && !isTaken(machine, 'retrying')) {
    await takeChore(machine, 'retrying', () => retry(() => flush(machine, signal), signal))
  }
  return 0
}
