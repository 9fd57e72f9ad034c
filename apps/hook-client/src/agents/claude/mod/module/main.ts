// The mod's entry. It runs inside Claude Code, which gives it neither Node nor a browser, only `$`.
// Every hook passes its event on with `next`, so other people's hooks run as they would without it.
import type { Call } from '../messages.ts'
import { STOPPED_RESULT } from '../stopped.ts'
import { connect } from './channel.ts'
import type { On, ToolJudgeResult } from './engine.ts'
import { changed, facts, matches, running, session, setMode, stoppedAgents, verdicts } from './session.ts'

/** The origins of what a person submits: the terminal, and Anthropic's own Remote Control. */
const PERSON = /^(composer|bridge)$/
const TYPING_MS = 2000
/** How many started calls and verdicts are remembered. */
const LATEST = 20
/** More than a card shows. */
const SAID_CHARACTERS = 8000
const STOPPED = { deny: STOPPED_RESULT }
const ASK: ToolJudgeResult = { decision: 'ask' }

export function register(on: On): void {
  on('session.start', async ($, event, next) => {
    // `claude -p` is not remote-controlled, and an open poll would delay its exit.
    if (event.isInteractive) {
      followPerson(on)
      followTurns(on)
      followCalls(on)
      // It ends only by failing, when the mod is unloaded.
      connect($).catch(() => {})
    }
    return next(event)
  })
}

function typed(): void {
  if (Math.abs(Date.now() - facts.typedAt) < TYPING_MS) return
  facts.typedAt = Date.now()
  changed()
}

function setHalted(isHalted: boolean): void {
  typed()
  if (facts.isHalted !== isHalted) changed()
  facts.isHalted = isHalted
}

/** Focus and mouse reports raise none of these events, and neither does a key in a dialog. */
function followPerson(on: On): void {
  on('prompt.edit', async (_, event, next) => {
    typed()
    return next(event)
  })
  on('ui.key', { component: 'Prompt', key: /^(up|down|left|right|page|tab|escape)/ }, async (_, event, next) => {
    typed()
    return next(event)
  })
  on('session.stop', async (_, event, next) => {
    setHalted(true)
    return next(event)
  })
  on('prompt.submit', { origin: { kind: PERSON } }, async (_, event, next) => {
    setHalted(false)
    return next(event)
  })
  on('command.run', { origin: { kind: PERSON } }, async (_, event, next) => {
    setHalted(false)
    return next(event)
  })
}

function stream(text: string): void {
  if (session.isWatched && text !== session.streaming) changed()
  session.streaming = text
}

function setSaid(text: string): void {
  if (text !== (facts.said ?? '')) changed()
  facts.said = text
}

function followTurns(on: On): void {
  on('session.state', async (_, event, next) => {
    if (event.status !== 'waiting') facts.dialogTo ??= Date.now()
    else if (facts.state !== 'waiting') [facts.dialogFrom, facts.dialogTo] = [Date.now(), undefined]
    facts.state = event.status
    changed()
    return next(event)
  })
  on('state.set', { plugin: 'engine', key: 'mode' }, async (_, event, next) => {
    setMode(event.value)
    changed()
    return next(event)
  })
  on('session.measure', async (_, event, next) => {
    if (session.isWatched) changed()
    return next(event)
  })
  on('turn.start', async ($, event, next) => {
    if (event.agentId !== undefined) {
      // The model may resume a subagent that was stopped.
      stoppedAgents.delete(event.agentId)
      return next(event)
    }
    session.turn = event.turnId
    // Claude Code begins a turn to tell the model that a subagent was stopped, in which the model might start it again.
    const told = [...stoppedAgents].filter((id) => event.text.includes(`<task-id>${id}<`) && stoppedAgents.delete(id))
    const result = await next(event)
    if (told.length > 0) await $.turn.abort({ turnId: event.turnId })
    return result
  })
  on('turn.complete', async (_, event, next) => {
    if (event.turnId === session.turn) {
      session.turn = undefined
      verdicts.length = 0
    }
    return next(event)
  })
  on('turn.step', async function* (_, event, next) {
    const isMain = event.agentId === undefined
    let block: number | undefined
    try {
      for await (const chunk of next(event)) {
        if (isMain && chunk.kind === 'text') {
          stream((chunk.index === block ? session.streaming : '') + chunk.text)
          block = chunk.index
        } else if (isMain && chunk.kind === 'tool') {
          if (session.streaming || block === undefined) setSaid(session.streaming.slice(0, SAID_CHARACTERS))
          stream('')
        }
        yield chunk
      }
    } finally {
      if (isMain) stream('')
    }
  })
}

function followCalls(on: On): void {
  // Any hook on the two web tools would keep Claude Code from moving them to the background.
  on('tool.run', { tool: /^(?!Web(Fetch|Search)$)/ }, async (_, event, next) => {
    const { tool_use_id: id, agentId } = event
    if (agentId === undefined && session.stopping !== undefined && session.stopping === session.turn) return STOPPED
    if (agentId !== undefined && stoppedAgents.has(agentId)) return STOPPED
    facts.started = [...facts.started, id].slice(-LATEST)
    // Only a call that follows a dialog can mean that the user said yes in the terminal, so no other call is reported.
    if (facts.dialogFrom !== undefined && Date.now() - (facts.dialogTo ?? Infinity) < 1000) changed()
    const call = { agentId, cut() {}, ended: next(event) }
    running.add(call)
    try {
      return await Promise.race([call.ended, new Promise<typeof STOPPED>((end) => (call.cut = () => end(STOPPED)))])
    } finally {
      running.delete(call)
    }
  })
  on('tool.judge', async (_, event, next) => {
    const judging = next(event)
    if (event.agentId !== undefined) return judging
    verdicts.push({ tool: event.tool, input: event.input, verdict: judging })
    if (verdicts.length > LATEST) verdicts.shift()
    const verdict = await judging
    return isEscalated(event, verdict) ? ASK : verdict
  })
  on('classic.PermissionDenied', async (_, event, next) => {
    facts.hearsHooks = true
    changed()
    return next(event)
  })
}

/** True once, for the call that the link has named. It then becomes a request, which only a settings hook can allow. */
function isEscalated(call: Call, verdict: ToolJudgeResult): boolean {
  const current = session.escalations.filter(({ until }) => Date.now() <= until)
  const wanted = current.find((escalation) => matches(escalation, call))
  session.escalations = current.filter((escalation) => escalation !== wanted)
  // Another mod's decision stands.
  return wanted !== undefined && verdict.plugin === undefined
}
