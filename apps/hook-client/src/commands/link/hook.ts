// The hook in Node, for when the launcher's shell version cannot be used because there is no curl or no link.
import { limits, pause } from '#protocol'
import type { Output } from '../../agents/agent.ts'
import { parseHookInput, tellAgent } from '../../agents/exchange.ts'
import { encodeCall, type HookCall } from '../../agents/hook-call.ts'
import { words as agentWords } from '../../agents/words.ts'
import { callLink } from '../../link/client.ts'
import { steadyNow } from '../../link/clock.ts'
import { callerEnvironment } from '../../link/environment.ts'
import type { Place } from '../../link/place.ts'
import { readInput } from '../../system/input.ts'
import { log } from '../../system/log.ts'
import { describe } from '../../system/problem.ts'
import { isAlive } from '../../system/processes.ts'
import { onTermination } from '../../system/signals.ts'
import { defineCommand } from '../cli/command.ts'
import { ownPlace } from './place.ts'
import { words } from './words.ts'

/** After the link has failed this many times in a row under one call, the call is assumed to be the cause. */
const ATTEMPTS = 3
/** A link that held the call for this long did not fail because of it. */
const INNOCENT_MS = 10_000

export const command = defineCommand({
  summary: words.hookSummary,
  details: words.hookDetails,
  options: {
    agent: { type: 'string', value: 'NAME', help: words.agentOption },
    since: { type: 'string', value: 'TIME', help: words.sinceOption },
  },
  async run({ agent = 'claude', since }) {
    const signal = onTermination(undefined)
    const call: Call = {
      agent,
      pid: process.pid,
      parent: process.ppid,
      since: Number(since) || steadyNow(),
      env: callerEnvironment(process.env),
      input: await readInput(limits.hookInputBytes),
    }
    const output = await throughLink(call, signal).catch((error) => (signal.aborted ? {} : Promise.reject(error)))
    return tellAgent(signal.aborted ? {} : output)
  },
})

type Call = HookCall & { since: number }

async function throughLink(call: Call, signal: AbortSignal): Promise<Output> {
  const place = ownPlace()
  for (let failures = 0; place && failures < ATTEMPTS; failures++) {
    const started = steadyNow()
    const reply = await callLink(place, '/hook', encodeCall(call), { signal })
    if (reply !== undefined)
      return reply.startsWith('1') ? { stderr: `${reply.slice(1)}\n`, exitCode: 1 } : { stdout: reply.slice(1) }
    signal.throwIfAborted()
    if (steadyNow() - started > INNOCENT_MS) failures = -1
    if (failures === ATTEMPTS - 1) return keepDeadline(call, signal)
    if (!(await start(place))) break
  }
  return alone(call, signal)
}

async function start(place: Place): Promise<boolean> {
  const { startLink } = await import('../../link/start.ts')
  return (await startLink(place).catch((error) => log(describe(error)))) === true
}

async function alone(call: Call, signal: AbortSignal): Promise<Output> {
  const [{ withOwnLink }, { handleHook }, { attach }] = await Promise.all([
    import('../../link/alone.ts'),
    import('../../agents/hooks.ts'),
    import('../../agents/adapters.ts'),
  ])
  return withOwnLink((link) => handleHook(link, call, signal), signal, { attach })
}

/** This call may be what crashes the link, so it is not sent again. `deny-after` still applies. */
async function keepDeadline({ agent, input, since, parent }: Call, signal: AbortSignal): Promise<Output> {
  log(words.linkKeepsFailing)
  const [{ adapters }, { readConfig }] = await Promise.all([
    import('../../agents/adapters.ts'),
    import('../../machine/config-file.ts'),
  ])
  const denyAfterMs = readConfig(() => {})['deny-after']
  const denial = adapters.get(agent)?.denial?.(parseHookInput(input), agentWords.timedOut)
  if (denyAfterMs === undefined || !denial) return {}
  while (steadyNow() < since + denyAfterMs && isAlive(parent)) await pause(200, signal)
  return denial
}
