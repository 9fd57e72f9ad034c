// One conversation's requests, from the caller's question to what the caller is told. `core/request.ts` decides each step.
import { hash } from 'node:crypto'
import { type Body, limits, pause, SECOND, summarize } from '#protocol'
import { log } from '../system/log.ts'
import { describe } from '../system/problem.ts'
import { isAlive } from '../system/processes.ts'
import type { Controls, Prompt, Question, TerminalPrompt } from './agent.ts'
import { type Card, type Cards, eventIdOf, type Told } from './cards.ts'
import type { Conversation, Observation } from './core/conversation.ts'
import type { Moment } from './core/moment.ts'
import type { PromptState, Request, RequestObservation } from './core/request.ts'
import { draftNotice, type Source } from './draft.ts'
import type { Environment } from './environment.ts'
import { withinLimit } from './oversized.ts'
import type { Services } from './services.ts'

/** Who waits for a request's outcome. */
export interface Caller {
  /** The same each time that this caller comes back with this request, and different from every other caller's. */
  key: string
  /** When it first asked, on the steady clock. */
  since: number
  /** Aborts when it hangs up. */
  signal: AbortSignal
  /** Its process id, for a caller that reconnects after its connection breaks. */
  pid?: number | undefined
  env?: Environment | undefined
}

/** How long a request may wait, and who may be kept waiting by it. */
export interface Terms {
  timeoutMs?: number | undefined
  denyAfterMs?: number | undefined
  patienceMs?: number | undefined
  attended: boolean | undefined
  /** Whether a script asks. Then no other hook can decide the request, and it does not end with a turn. */
  isScript?: boolean
}

export interface Requests {
  /** Resolves to what the caller is told, with the question that it is about. It never resolves once the caller has hung up. */
  ask<Q extends Question>(question: Q, caller: Caller, terms: Terms): Promise<{ told: Told; question: Q }>
  /** Rings for a prompt that only the terminal can answer, and closes its card when it ends. */
  show(prompt: TerminalPrompt, name: string): void
  /** Checks the prompt of each open request, and passes the result to the core. */
  lookAtAll(): void
  /** Closes the cards that can still be answered, because nobody will be there to take an answer. */
  withdrawAll(): void
}

/** What the requests need of their conversation. */
export interface Host {
  state(): Conversation
  moment(): Moment
  controls(): Controls
  source(subagent: string | undefined): Source
  observe(observation: Observation): void
}

/** Time for another hook or a reviewer to decide, before the phone rings. */
const OTHERS_MS = 1.2 * SECOND
const EVIDENCE_MS = 2 * SECOND
const EVIDENCE_LOOK_MS = 50

interface Open {
  prompt: Prompt
  /** The passkey policy that its card names. */
  policy: string
  /** Ends the agent's dialog for a hidden prompt. */
  dialog?: AbortController
}

export function createRequests(services: Services, cards: Cards, host: Host): Requests {
  const open = new Map<string, Open>()
  const policyNow = (): Body['passkey'] => services.settings.pairing()?.passkey
  const requestNamed = (name: string): Request | undefined => host.state().requests.find(({ id }) => id === name)
  const observe = (id: string, observation: RequestObservation): void =>
    host.observe({ type: 'request', id, observation })

  function look(request: Request | undefined): PromptState {
    const found = request && open.get(request.id)
    if (!found) return 'unknown'
    try {
      const { entry } = found.prompt.body
      if (entry && host.controls().hasStarted?.(entry)) return 'ended'
      const seen = found.prompt.look(request.hidesPrompt && request.stage !== 'terminal' ? 'hidden' : 'showing')
      const isStale = request.stage === 'asking' && found.policy !== JSON.stringify(policyNow() ?? null)
      return isStale && (seen === 'open' || seen === 'unknown') ? 'changed' : seen
    } catch (error) {
      // If the prompt's state cannot be read, it is treated as ended, so that nothing is approved unchecked.
      log(describe(error))
      return 'ended'
    }
  }

  function begin(request: Request, prompt: Prompt, card: Pick<Card, 'draft' | 'env' | 'tell'>, holdMs: number): void {
    const name = request.id
    open.get(name)?.dialog?.abort()
    open.set(name, { prompt, policy: JSON.stringify(card.draft.body.passkey ?? null) })
    cards.add(name, {
      ...card,
      expiresAt: request.expiresAt,
      observe: (observation) => observe(name, observation),
      // The prompt is looked at once more, just before the agent is told.
      async decide(decided) {
        const isStop = decided.decision.kind === 'deny' && decided.decision.stop
        // "Deny and stop" needs evidence that the prompt is open, and a quick answer can arrive before the agent has
        // written that to its transcript.
        for (let waitedMs = 0; isStop && waitedMs < EVIDENCE_MS; waitedMs += EVIDENCE_LOOK_MS) {
          if (!requestNamed(name) || look(requestNamed(name)) !== 'unknown') break
          await pause(EVIDENCE_LOOK_MS)
        }
        lookAt(name)
        observe(name, { type: 'decided', ...decided, prompt: look(requestNamed(name)) })
      },
    })
    host.observe({ type: 'asked', request, summary: summarize(card.draft.body.subject).text, holdMs })
    lookAt(name)
  }

  function askOnce(question: Question, caller: Caller, terms: Terms, round: number): Promise<Told> {
    const { key, since, signal, pid, env } = caller
    const { timeoutMs = limits.requestMs, denyAfterMs, patienceMs, attended, isScript = false } = terms
    const body = withinLimit({ ...question.body, passkey: policyNow() })
    // The name is the same when the caller reconnects to another link, so its card stays and does not ring again.
    const name = hash('sha256', JSON.stringify([key, since, round, body]))
    const hidesPrompt = question.hidesPrompt && attended !== false
    const request: Request = {
      id: name,
      stage: 'asking',
      since,
      askedAt: since,
      expiresAt: since + Math.min(timeoutMs, limits.requestMs),
      denyAt: denyAfterMs === undefined ? undefined : since + denyAfterMs,
      givesUpAt: body.deadline && since + body.deadline.inMs,
      patienceMs,
      screens: ['phone', 'desktop'],
      hidesPrompt,
      mayBlockPerson: hidesPrompt || attended === undefined,
      outlastsTurn: isScript || question.subagent !== undefined,
      isScript,
      keyBefore: host.moment().keyboard?.lastKey,
      callerPid: pid,
    }
    const draft = {
      ...draftNotice(question.source ?? host.source(question.subagent), 'high', body),
      id: eventIdOf(name),
      request: true,
    }
    return new Promise((tell) => {
      const hangUp = (): void => {
        if (open.get(name)?.prompt !== question || requestNamed(name)?.stage !== 'asking') return
        services.answers.suspend(draft.id)
        observe(name, isScript ? { type: 'over', reason: 'gone' } : { type: 'hung_up' })
      }
      if (signal.aborted) return
      signal.addEventListener('abort', hangUp, { once: true })
      begin(request, question, { draft, env, tell }, isScript || attended === false ? 0 : OTHERS_MS)
    })
  }

  /** While a prompt is hidden, the agent's own dialog lets the person at the terminal ask for it. */
  function offer(request: Request | undefined, found: Open | undefined): boolean {
    const { offerPrompt } = host.controls()
    if (!found) return false
    if (!offerPrompt || !request?.hidesPrompt || request.stage !== 'asking') {
      found.dialog?.abort()
      found.dialog = undefined
      return false
    }
    if (found.dialog) return !found.dialog.signal.aborted
    const dialog = new AbortController()
    found.dialog = dialog
    offerPrompt(summarize(found.prompt.body.subject).text, dialog.signal).then(
      (isWanted) => (isWanted ? observe(request.id, { type: 'taken_back' }) : dialog.abort()),
      () => dialog.abort(),
    )
    return true
  }

  function lookAt(name: string): void {
    const request = requestNamed(name)
    const hasDialog = offer(request, open.get(name))
    if (!request) return void open.delete(name)
    const isCallerAlive = request.callerPid === undefined ? request.stage === 'asking' : isAlive(request.callerPid)
    observe(name, { type: 'looked', prompt: look(request), hasDialog, isCallerAlive })
  }

  return {
    async ask(first, caller, terms) {
      for (let [question, round] = [first, 0]; ; round++) {
        const told = await askOnce(question, caller, terms, round)
        if (told.type !== 'changed') return { told, question }
        question = (await question.again?.()) ?? question
      }
    },
    show(prompt, name) {
      const { requests } = host.state()
      if ((!prompt.isNew && requests.length > 0) || requestNamed(name) || prompt.look('showing') === 'ended') return
      for (const { id, stage } of requests) if (stage === 'terminal') observe(id, { type: 'over', reason: 'terminal' })
      const { now } = host.moment()
      const request: Request = {
        id: name,
        stage: 'terminal',
        since: now,
        // The prompt was already on the screen before the agent reported it.
        askedAt: now - SECOND,
        expiresAt: now + limits.requestMs,
        screens: [],
        hidesPrompt: false,
        mayBlockPerson: false,
        outlastsTurn: false,
      }
      // A card that shows what is asked is a request, and is handed back as soon as it is sent.
      const source = { ...host.source(prompt.subagent), root: undefined }
      const draft = { ...draftNotice(source, 'high', withinLimit(prompt.body)), id: eventIdOf(name) }
      begin(
        request,
        prompt,
        { draft: { ...draft, request: draft.body.subject.kind !== 'attention' }, env: undefined },
        0,
      )
    },
    withdrawAll() {
      for (const { id, stage } of host.state().requests)
        if (stage !== 'terminal') observe(id, { type: 'over', reason: 'gone' })
    },
    lookAtAll() {
      for (const name of new Set([...open.keys(), ...host.state().requests.map(({ id }) => id)])) lookAt(name)
    },
  }
}
