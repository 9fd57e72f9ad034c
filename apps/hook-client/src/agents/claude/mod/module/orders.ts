// All that the link can have the mod do. None of it approves anything. It calls two tools: one that asks a question, and
// one that stops a subagent.
import type { Order, Parcel } from '../messages.ts'
import type { EngineInterface } from './engine.ts'
import { changed, dialogs, facts, matches, results, running, session, stoppedAgents, verdicts } from './session.ts'

/** How long Stop waits for the running commands to end before it ends the turn anyway. */
const CUT_MS = 1000
const ACTIVE = ['pending', 'running', 'waiting']

export async function carryOut($: EngineInterface, { id, order }: Parcel): Promise<void> {
  try {
    results.push({ id, value: await obey($, order) })
  } catch (error) {
    results.push({ id, error: String(error) })
  }
  changed()
}

async function obey($: EngineInterface, order: Order): Promise<unknown> {
  switch (order.kind) {
    case 'watch':
      session.isWatched = order.isWatched
      return undefined
    case 'say':
      return say($, order.text)
    case 'command':
      return void (await $.command.run({ command: order.name }))
    case 'stop':
      return stop($)
    case 'ask':
      return ask($, order)
    case 'withdraw':
      return dialogs.get(order.dialog)?.abort()
    case 'verdict':
      return verdicts.findLast((call) => matches(order, call))?.verdict
    case 'escalate':
      session.escalations.push(order)
      return undefined
    default:
      throw new Error('This order is for a newer mod')
  }
}

/** Resolves once the words have entered the conversation. In a turn, that is after the running tool calls. */
async function say($: EngineInterface, text: string): Promise<void> {
  const { drop } = await $.prompt.submit({ text, asUser: true, wait: session.turn === undefined })
  if (drop === undefined) return
  // The Esc may have come before this mod was loaded.
  if (drop.includes('was stopped')) facts.isHalted = true
  throw new Error(drop)
}

/** Ending a turn or a subagent moves its running commands to the background, so they are ended first. */
async function stop($: EngineInterface): Promise<void> {
  const turnId = session.turn
  session.stopping = turnId
  // The turn is stopped even where Claude Code will not list or end its subagents.
  const agents = await $.agent.list().catch(() => [])
  const subagents = agents.filter(({ status, teammateId }) => ACTIVE.includes(status) && !teammateId)
  if (turnId === undefined && subagents.length === 0) throw new Error('Nothing is running')
  for (const { id } of subagents) stoppedAgents.add(id)
  const calls = [...running].filter(({ agentId }) => agentId === undefined || stoppedAgents.has(agentId))
  for (const call of calls) call.cut()
  await Promise.race([Promise.allSettled(calls.map(({ ended }) => ended)), $.clock.sleep(CUT_MS)])
  if (turnId !== undefined && session.turn === turnId) await $.turn.abort({ turnId })
  await Promise.allSettled(subagents.map(({ id }) => $.agent.call({ tool: 'TaskStop', input: { task_id: id } })))
}

async function ask($: EngineInterface, { dialog, question }: Order & { kind: 'ask' }): Promise<unknown> {
  const shown = new AbortController()
  dialogs.set(dialog, shown)
  try {
    // The source lets the link tell this question from the agent's own questions, which get a card.
    const input = { questions: [question], metadata: { source: 'nodbell' } }
    return await $.agent.call({ tool: 'AskUserQuestion', input }, { signal: shown.signal })
  } finally {
    dialogs.delete(dialog)
  }
}
