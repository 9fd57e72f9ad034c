// The link's core: what a conversation does when something is observed. It does no I/O, and reads no clock.
import {
  type Body,
  type ConversationState,
  cut,
  limits,
  MINUTE,
  type ReceiptReason,
  SECOND,
  type Subject,
  type SubjectOf,
  summarize,
  type Urgency,
} from '#protocol'
import type { Moment } from './moment.ts'
import { type Ending, type Outcome, type Request, type RequestObservation, stepRequest } from './request.ts'
import { newRing, type Ring, type RingEffect, stepRings } from './rings.ts'

type Phase = Exclude<ConversationState, 'needs_you'>

/** A conversation's state. It is plain JSON, so that a restarted link can continue from it. */
export interface Conversation {
  phase: Phase
  /** When its state last changed. */
  since: number
  /** The turn that is running, or was last. */
  turn?: { id: string; startedAt: number | undefined; end: 'none' | 'finished' | 'failed' | 'interrupted' } | undefined
  /** The agent has stopped, and it is not yet known whether its work is over. */
  stop?: PendingStop | undefined
  /** Its work has waited for background tasks. Several may end together, and the agent then takes a turn for each. */
  hasWaited?: boolean | undefined
  failure?: { reason: string; resetsAt?: number | undefined } | undefined
  /** The name that the user or the agent has given it. */
  name?: string | undefined
  firstPrompt?: string | undefined
  lastPrompt?: string | undefined
  /** What the agent last said or asked since that prompt. */
  lastSaid?: string | undefined
  /** Since when the activity that the agent reports has disagreed with `phase`. */
  doubtedSince?: number | undefined
  requests: Request[]
  rings: Ring[]
}

interface PendingStop extends Pick<Stopped, 'message' | 'running' | 'waitsFor'> {
  id: string
  at: number
  /** The project's changes are being counted. The finished turn's notice waits for that, up to `COUNT_MS`. */
  isCounting?: boolean | undefined
  changes?: ChangeCount | undefined
}

export type ChangeCount = NonNullable<SubjectOf<'finished'>['changes']>

interface Stopped {
  type: 'stopped'
  message: string
  /** Background commands that keep running, and may never end. */
  running: string[]
  /** Work that will begin another turn. */
  waitsFor?: 'subagent' | 'monitor' | undefined
}

/** What an adapter reports about a conversation. It is the same for every agent. */
export type Report =
  | { type: 'opened' }
  /** A turn has begun, or been added to. `prompt` is absent when it was not the user who spoke. */
  | { type: 'prompted'; prompt?: string | undefined }
  | Stopped
  /**
   * Ends the wait after a stop, because no link will stay to see whether the turn continues. A turn that waits for
   * background work is unaffected.
   */
  | { type: 'settled' }
  | { type: 'failed'; reason: string; message: string; resetsAt?: number | undefined }
  | { type: 'interrupted'; atTerminal: boolean }
  /** `abruptly` means that the user did not ask for it, as when the terminal was closed. `failure` is what it ended on. */
  | { type: 'closed'; abruptly: boolean; failure?: { reason: string; message: string } | undefined }
  | { type: 'notice'; body: Body; urgency: 'normal' | 'none' }

/** What the agent itself says that it is doing. */
export type Activity = 'busy' | 'idle' | 'unknown'

/** `id` names the event that the observation may cause, so that a repeated observation causes none. */
export type Observation =
  | (Report & { id: string })
  | { type: 'died'; id: string }
  /** `id` is that of the stop. */
  | { type: 'counted'; id: string; isCounting: boolean; changes?: ChangeCount | undefined }
  | { type: 'tick'; activity: Activity; name?: string | undefined }
  /**
   * For a request that is already open, this means that its caller has reconnected. `holdMs` delays the ring, so that
   * other hooks can decide first.
   */
  | { type: 'asked'; request: Request; summary: string; holdMs: number }
  | { type: 'request'; id: string; observation: RequestObservation }

export type Effect =
  | RingEffect
  | { type: 'notify'; id: string; body: Body; urgency: Urgency; holdMs: number }
  | { type: 'ask'; id: string; holdMs: number }
  | { type: 'tell'; id: string; outcome: Outcome }
  | { type: 'receipt'; id: string; ending: Ending }

/** Time for another hook to continue the turn, where the agent does not say whether one has. */
const SETTLE_MS = 700
/**
 * A stop rings after this long in any case, because a monitor may never end and the agent may wrongly report being
 * busy.
 */
const LONGEST_STOP_MS = 10 * MINUTE
/** How long the activity that the agent reports may lag behind its hooks. */
const DOUBT_MS = 2 * SECOND
/** The longest that a finished turn's notice waits for the count of its changes. */
export const COUNT_MS = 500
const PROMPT_BYTES = 4000
const LINE_BYTES = 400

export const newConversation = (now: number): Conversation => ({ phase: 'idle', since: now, requests: [], rings: [] })

export function stateOf({ phase, requests }: Conversation): ConversationState {
  return requests.length > 0 ? 'needs_you' : phase
}

export function step(
  before: Conversation,
  observation: Observation,
  moment: Moment,
): { conversation: Conversation; effects: Effect[] } {
  const change: Change = { conversation: { ...before }, effects: [], moment }
  apply(change, observation)
  const { conversation, effects } = change
  const held = stepRings(conversation.rings, moment)
  const since = stateOf(conversation) === stateOf(before) ? before.since : moment.now
  return { conversation: { ...conversation, rings: held.rings, since }, effects: [...effects, ...held.effects] }
}

/** One step under way: its own copy of the conversation, and the effects so far. */
interface Change {
  conversation: Conversation
  effects: Effect[]
  moment: Moment
}

function apply(change: Change, observation: Observation): void {
  const { conversation, moment } = change
  switch (observation.type) {
    case 'opened':
      if (conversation.phase !== 'working') conversation.phase = 'idle'
      break
    case 'prompted':
      prompted(change, observation)
      break
    case 'stopped':
      stopped(change, observation)
      break
    case 'settled':
      settle(change)
      break
    case 'failed': {
      const { id, reason, message, resetsAt } = observation
      const subject = { kind: 'failed', reason, message, resetsAt } as const
      // A run with no terminal reports its failure again as it ends.
      if (conversation.turn?.end === 'failed' && conversation.lastSaid === lineOf(subject)) return
      endTurn(change, id, 'failed', 'unknown')
      conversation.failure = { reason, resetsAt }
      notify(change, id, { subject }, 'normal')
      break
    }
    case 'interrupted':
      endTurn(change, observation.id, 'interrupted', observation.atTerminal ? 'terminal' : 'unknown')
      break
    case 'closed':
      if (observation.failure) apply(change, { ...observation.failure, type: 'failed', id: observation.id })
      close(change, observation.id, observation.abruptly ? 'abruptly' : 'on purpose')
      break
    case 'died':
      close(change, observation.id, 'killed')
      break
    case 'counted': {
      const { id, isCounting, changes } = observation
      if (conversation.stop?.id === id) conversation.stop = { ...conversation.stop, isCounting, changes }
      break
    }
    case 'notice':
      notify(change, observation.id, observation.body, observation.urgency)
      break
    case 'tick':
      conversation.name = observation.name ?? conversation.name
      if (conversation.stop) finishIfOver(change, conversation.stop, observation.activity)
      else followActivity(change, observation.activity)
      break
    case 'asked':
      asked(change, observation)
      break
    case 'request': {
      const request = conversation.requests.find(({ id }) => id === observation.id)
      if (request) adopt(change, request, stepRequest(request, observation.observation, moment))
    }
  }
}

function prompted(change: Change, { id, prompt }: Observation & { type: 'prompted' }): void {
  const { conversation } = change
  if (conversation.turn?.id === id) return
  if (conversation.phase !== 'working' || conversation.stop) {
    keepStopAsSaid(change)
    endPrompts(change, 'unknown')
    beginTurn(change, id)
  }
  if (!prompt) return
  callOffNotices(change)
  const subject = { kind: 'working', prompt: cut(prompt, PROMPT_BYTES) } as const
  notify(change, id, { subject }, 'none')
  conversation.lastPrompt = lineOf(subject)
  conversation.firstPrompt ??= conversation.lastPrompt
  conversation.lastSaid = undefined
}

/**
 * A turn that the user did not begin, such as one for a subagent's report, keeps the start time of the turn that caused
 * it.
 */
function beginTurn({ conversation, moment }: Change, id: string): void {
  const startedAt = conversation.phase === 'working' ? conversation.turn?.startedAt : moment.now
  Object.assign(conversation, { phase: 'working', failure: undefined, turn: { id, startedAt, end: 'none' } })
}

function stopped(change: Change, { id, message, running, waitsFor }: Observation & Stopped): void {
  const { conversation, moment } = change
  if (conversation.stop?.id === id || conversation.turn?.id === id) return
  keepStopAsSaid(change)
  endPrompts(change, 'unknown')
  if (conversation.phase !== 'working') conversation.turn = { id, startedAt: undefined, end: 'none' }
  conversation.phase = 'working'
  conversation.stop = { id, at: moment.now, message: cut(message, limits.bodyBytes / 2), running, waitsFor }
  // The background work may take long, so the agent's message is sent now, without a ring.
  if (waitsFor) say(change, conversation.stop)
  if (waitsFor) conversation.hasWaited = true
}

function finishIfOver(change: Change, { at, waitsFor, isCounting }: PendingStop, activity: Activity): void {
  const waitedMs = change.moment.now - at
  if (isCounting && waitedMs < COUNT_MS) return
  const isSurelyIdle = activity === 'idle' && !change.conversation.hasWaited
  const isOver =
    waitsFor === 'subagent'
      ? activity === 'idle' && waitedMs >= DOUBT_MS && change.conversation.requests.length === 0
      : waitedMs >= (waitsFor || activity === 'busy' ? LONGEST_STOP_MS : isSurelyIdle ? 0 : SETTLE_MS)
  if (isOver) finish(change)
}

function settle(change: Change): void {
  if (!change.conversation.stop?.waitsFor) finish(change)
}

function finish(change: Change): void {
  const { stop, turn } = change.conversation
  if (!stop) return
  const { id, at, message, running, changes } = stop
  const durationMs = turn?.startedAt === undefined ? undefined : Math.min(Math.round(at - turn.startedAt), 2 ** 31 - 1)
  change.conversation.stop = undefined
  endTurn(change, id, 'finished', 'unknown')
  notify(change, id, { subject: { kind: 'finished', message, durationMs, running, changes } }, 'normal')
}

/** Cancels a pending stop because the turn has continued. The agent's message at that stop is sent without a ring. */
function keepStopAsSaid(change: Change): void {
  const { stop } = change.conversation
  if (stop && !stop.waitsFor) say(change, stop)
  change.conversation.stop = undefined
}

function say(change: Change, { id, message }: PendingStop): void {
  if (message) notify(change, `${id} said`, { subject: { kind: 'said', message } }, 'none')
}

function endTurn(change: Change, id: string, end: 'finished' | 'failed' | 'interrupted', reason: ReceiptReason): void {
  const { conversation } = change
  keepStopAsSaid(change)
  endPrompts(change, reason)
  conversation.turn = { id, startedAt: undefined, end }
  conversation.hasWaited = undefined
  if (conversation.phase === 'working') conversation.phase = 'idle'
}

/** Corrects the phase when no hook told of a change, as after Esc in an agent that reports none. That rings nobody. */
function followActivity(change: Change, activity: Activity): void {
  const { conversation, moment } = change
  const isWrong =
    activity === (conversation.phase === 'working' ? 'idle' : 'busy') && conversation.requests.length === 0
  conversation.doubtedSince = isWrong ? (conversation.doubtedSince ?? moment.now) : undefined
  if (moment.now - (conversation.doubtedSince ?? Infinity) < DOUBT_MS) return
  const id = String(Math.round(moment.now))
  if (activity === 'busy') beginTurn(change, id)
  else endTurn(change, id, 'interrupted', 'unknown')
  conversation.doubtedSince = undefined
}

function close(change: Change, id: string, how: 'on purpose' | 'abruptly' | 'killed'): void {
  const { conversation } = change
  if (conversation.phase === 'ended' || conversation.phase === 'lost') return
  settle(change)
  const isCutShort = how !== 'on purpose' && stateOf(conversation) !== 'idle'
  for (const request of conversation.requests) end(change, request, 'gone')
  if (how === 'on purpose') callOffNotices(change)
  if (isCutShort) notify(change, id, { subject: { kind: 'lost' } }, 'normal')
  conversation.stop = undefined
  conversation.phase = isCutShort || how === 'killed' ? 'lost' : 'ended'
}

function asked(change: Change, { request, summary, holdMs }: Observation & { type: 'asked' }): void {
  const { conversation, effects, moment } = change
  const known = conversation.requests.find(({ id }) => id === request.id)
  if (known?.stage === 'terminal')
    return void effects.push({ type: 'tell', id: known.id, outcome: { type: 'handed_back' } })
  if (known) {
    adopt(change, known, { request: { ...known, stage: 'asking', screens: request.screens } })
    const dueAt = conversation.rings.find(({ id }) => id === request.id)?.dueAt ?? moment.now
    return void effects.push({ type: 'ask', id: request.id, holdMs: Math.max(0, dueAt - moment.now) })
  }
  const isOfTurn = !request.outlastsTurn && request.stage === 'asking'
  if (isOfTurn && conversation.phase !== 'working') beginTurn(change, request.id)
  if (isOfTurn) keepStopAsSaid(change)
  const ring = newRing(request.id, false, moment, holdMs)
  conversation.requests = [...conversation.requests, request]
  conversation.rings = [...conversation.rings.filter(({ id }) => id !== ring.id), ring]
  conversation.lastSaid = cut(summary, LINE_BYTES)
  effects.push({ type: 'ask', id: request.id, holdMs: ring.dueAt - moment.now })
}

/** Ends the requests that belong to the turn. */
function endPrompts(change: Change, reason: ReceiptReason): void {
  for (const request of change.conversation.requests) if (!request.outlastsTurn) end(change, request, reason)
}

function end(change: Change, request: Request, reason: ReceiptReason): void {
  adopt(change, request, stepRequest(request, { type: 'over', reason }, change.moment))
}

/** Applies the result of `stepRequest` to the conversation. */
function adopt({ conversation, effects }: Change, { id }: Request, next: ReturnType<typeof stepRequest>): void {
  conversation.requests = conversation.requests.flatMap((other) => (other.id === id ? (next.request ?? []) : other))
  if (!next.request) conversation.rings = conversation.rings.filter((ring) => ring.id !== id)
  if (next.outcome) effects.push({ type: 'tell', id, outcome: next.outcome })
  if (next.ending) effects.push({ type: 'receipt', id, ending: next.ending })
}

function notify({ conversation, effects, moment }: Change, id: string, body: Body, urgency: 'normal' | 'none'): void {
  const ring = urgency === 'none' ? undefined : newRing(id, true, moment)
  if (ring && conversation.rings.some((other) => other.id === id)) return
  if (ring) conversation.rings = [...conversation.rings, ring]
  if (body.subject.kind !== 'lost') conversation.lastSaid = lineOf(body.subject)
  effects.push({ type: 'notify', id, body, urgency, holdMs: ring ? ring.dueAt - moment.now : 0 })
}

/** Cancels the notices that have not rung yet, because the user has returned to the conversation. */
function callOffNotices({ conversation, effects, moment }: Change): void {
  const isHeld = ({ isNotice, dueAt }: Ring): boolean => isNotice && dueAt > moment.now
  for (const { id } of conversation.rings.filter(isHeld)) {
    effects.push({ type: 'receipt', id, ending: { state: 'withdrawn', reason: 'moved_on' } })
  }
  conversation.rings = conversation.rings.filter((ring) => !isHeld(ring))
}

const lineOf = (subject: Subject): string => cut(summarize(subject).text, LINE_BYTES)
