// The life of one request, as a function of what is observed. It ends exactly once, with one receipt.
import { type Decision, MINUTE, type Receipt, type ReceiptReason, SECOND } from '#protocol'
import { type Moment, typingLeftMs } from './moment.ts'

/**
 * What is known of the agent's own prompt. Report `unknown` unless there is evidence for another state. `answered`
 * means answered in the terminal, and `ended` means over for any reason. `changed` means that approving it now would
 * approve something other than what the card shows.
 */
export type PromptState = 'open' | 'unknown' | 'answered' | 'ended' | 'changed'

export type Screen = 'phone' | 'desktop'

export interface Request {
  id: string
  /** `asking`: a caller waits for the answer. `abandoned`: it hung up, and may return. `terminal`: only the terminal can answer. */
  stage: 'asking' | 'abandoned' | 'terminal'
  /** When it entered that stage. */
  since: number
  askedAt: number
  expiresAt: number
  /** When the user's own time-out denies it. */
  denyAt?: number | undefined
  /** When the agent ends the prompt by itself. */
  givesUpAt?: number | undefined
  /** How long the relay may be unreachable before the phone is given up on. Undefined means no limit. */
  patienceMs?: number | undefined
  /** Where an answer can still come from. */
  screens: Screen[]
  /** Whether the terminal's own prompt stays hidden for as long as the caller waits. */
  hidesPrompt: boolean
  /**
   * Whether waiting may hold up a person. If so, and no terminal can be found, the request is handed back after
   * `BLIND_MS`.
   */
  mayBlockPerson: boolean
  /** A subagent's or a script's request does not end with the conversation's turn. */
  outlastsTurn: boolean
  /** A script has no prompt in a terminal to hand its request back to. */
  isScript?: boolean
  /** The last key from before the request. */
  keyBefore?: number | undefined
  callerPid?: number | undefined
}

export type RequestObservation =
  /**
   * A periodic check. `hasDialog` means that the agent is showing our dialog, from which the user can open the hidden
   * prompt.
   */
  | { type: 'looked'; prompt: PromptState; hasDialog: boolean; isCallerAlive: boolean }
  /** A verified decision. `answer` is the hash of a device's answer, and is absent for the desktop's. */
  | { type: 'decided'; decision: Decision; answer?: string | undefined; prompt: PromptState }
  | { type: 'unanswerable'; screen: Screen }
  | { type: 'hung_up' }
  /** The person at the terminal asked for the prompt. */
  | { type: 'taken_back' }
  | { type: 'over'; reason: ReceiptReason }

/** What the caller is told. Only `decided` and `timed_out` become a decision for the agent. */
export type Outcome =
  { type: 'decided'; decision: Decision } | { type: 'timed_out' | 'expired' | 'changed' | 'handed_back' | 'withdrawn' }

export type Ending = Omit<Receipt, 'at' | 'reason'> & { reason?: ReceiptReason | undefined }

/** Without `request`, it is over. */
export interface Step {
  request?: Request
  outcome?: Outcome | undefined
  ending?: Ending
}

/** How long a request that may be holding up a person waits, when there is no terminal in which to detect typing. */
const BLIND_MS = 2 * MINUTE
/** A request is not handed back for an outage that is shorter than this. */
const OUTAGE_MS = 2 * SECOND
/** Time for the agent to say why it ended the hook. */
const EXPLAIN_MS = 500
/** Time for a caller to find or start another link. */
const RETURN_MS = 30 * SECOND
/** A terminal's access time moves in steps of 8 seconds. */
const RECENT_KEY_MS = 10 * SECOND
/**
 * A person needs at least this long to answer a prompt. One that ends sooner was decided by a hook or an automatic
 * reviewer.
 */
const READING_MS = SECOND

export function stepRequest(request: Request, observation: RequestObservation, moment: Moment): Step {
  switch (observation.type) {
    case 'looked':
      return (
        endedByAgent(request, observation.prompt, moment) ??
        endedByTime(request, moment) ??
        (request.stage === 'terminal' ? { request } : keepAsking(request, observation, moment))
      )
    case 'decided':
      if (request.stage !== 'asking') return { request }
      return endedByAgent(request, observation.prompt, moment) ?? deliver(observation)
    case 'unanswerable':
      return withoutScreen(request, observation.screen, moment)
    case 'hung_up':
      return { request: request.stage === 'asking' ? { ...request, stage: 'abandoned', since: moment.now } : request }
    case 'taken_back':
      return request.stage === 'terminal' ? { request } : handBack(request, moment)
    case 'over':
      return withdraw(observation.reason)
  }
}

/** Converts a saved request for the link that has just started. Returns undefined for one that it should forget. */
export function afterRestart(request: Request, now: number): Request | undefined {
  // A script may continue waiting without a link, so the new link must not close its card.
  if (request.isScript) return undefined
  // Nothing watches that prompt any more, so the request has to end with the turn.
  if (request.stage === 'terminal') return { ...request, outlastsTurn: false }
  // Its caller will reconnect and ask again.
  return { ...request, stage: 'abandoned', since: now }
}

function endedByAgent(request: Request, prompt: PromptState, { now, keyboard }: Moment): Step | undefined {
  if (prompt === 'changed' && request.stage !== 'terminal') {
    return { outcome: { type: 'changed' }, ending: { state: 'withdrawn', reason: 'changed' } }
  }
  if (prompt === 'answered') return withdraw('terminal')
  if (prompt !== 'ended') return undefined
  if (now >= (request.givesUpAt ?? Infinity) - SECOND) {
    return { outcome: { type: 'withdrawn' }, ending: { state: 'expired', reason: 'agent_timed_out' } }
  }
  const couldBeSeen = (request.stage === 'terminal' || !request.hidesPrompt) && now - request.askedAt >= READING_MS
  return withdraw(couldBeSeen && (keyboard?.idleMs ?? Infinity) < RECENT_KEY_MS ? 'terminal' : 'unknown')
}

function endedByTime({ stage, denyAt = Infinity, expiresAt }: Request, { now }: Moment): Step | undefined {
  if (stage === 'asking' && now >= denyAt) {
    return { outcome: { type: 'timed_out' }, ending: { state: 'expired', reason: 'timed_out' } }
  }
  return now >= expiresAt ? { outcome: { type: 'expired' }, ending: { state: 'expired' } } : undefined
}

function keepAsking(request: Request, look: RequestObservation & { type: 'looked' }, moment: Moment): Step {
  const { now, keyboard, outageMs } = moment
  if (request.stage === 'abandoned') {
    if (now - request.since < (look.isCallerAlive ? RETURN_MS : EXPLAIN_MS)) return { request }
    return look.prompt === 'open' ? handBack(request, moment) : withdraw('unknown')
  }
  if (!look.isCallerAlive) return stepRequest(request, { type: 'hung_up' }, moment)
  if (outageMs >= (request.patienceMs ?? Infinity)) return handBack(request, moment)
  if (look.hasDialog) return { request }

  const isBlind = !keyboard && request.mayBlockPerson && now - request.askedAt >= BLIND_MS
  const hasTypedSince = keyboard !== undefined && keyboard.lastKey !== request.keyBefore
  // Under `deny-after`, an outage does not hand the prompt back. Otherwise the relay could cancel the denial by going
  // offline.
  const isCutOff = outageMs >= OUTAGE_MS && typingLeftMs(moment) > 0 && request.denyAt === undefined
  return isBlind || (request.hidesPrompt && (hasTypedSince || isCutOff)) ? handBack(request, moment) : { request }
}

function deliver({ decision, answer, prompt }: RequestObservation & { type: 'decided' }): Step {
  // "Deny and stop" becomes a plain denial unless the prompt is still open, because a late stop would abort whatever
  // the user has since approved in the terminal.
  const dropsStop = decision.kind === 'deny' && decision.stop === true && prompt !== 'open'
  return {
    outcome: { type: 'decided', decision: dropsStop ? { ...decision, stop: false } : decision },
    ending: answer
      ? { state: 'delivered', answer, reason: dropsStop ? 'not_stopped' : undefined }
      : { state: 'withdrawn', reason: 'desktop' },
  }
}

/**
 * Hands the request back once nobody can answer it. Under `deny-after`, the caller keeps waiting for the denial
 * instead.
 */
function withoutScreen(request: Request, lost: Screen, moment: Moment): Step {
  const next = { ...request, screens: request.screens.filter((screen) => screen !== lost) }
  const isHopeless = next.screens.length === 0 || (lost === 'phone' && request.patienceMs !== undefined)
  return isHopeless && request.stage !== 'terminal' && request.denyAt === undefined
    ? handBack(next, moment)
    : { request: next }
}

function handBack(request: Request, { now }: Moment): Step {
  if (request.isScript) return withdraw('gone')
  return {
    request: { ...request, stage: 'terminal', since: now },
    outcome: { type: 'handed_back' },
    ending: { state: 'handed_back', reason: 'stepped_aside' },
  }
}

function withdraw(reason: ReceiptReason): Step {
  return { outcome: { type: 'withdrawn' }, ending: { state: 'withdrawn', reason } }
}
