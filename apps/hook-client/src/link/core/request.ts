// The life of one request, as a function of what is observed. It ends exactly once, with one receipt.
import { type Decision, MINUTE, type Receipt, type ReceiptReason, SECOND } from '#protocol'
import { type Moment, typingLeftMs } from './moment.ts'

/**
 * What can be seen of the agent's own prompt. All but `unknown` need evidence. `answered` means in the terminal, and
 * `ended` by anyone or anything. `changed` means that approving it now would approve something other than the card.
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
  /** How long the relay may be out of reach before the phone is given up on. Without it, for as long as it waits. */
  patienceMs?: number | undefined
  /** Where an answer can still come from. */
  screens: Screen[]
  /** Whether the terminal's own prompt stays hidden for as long as the caller waits. */
  hidesPrompt: boolean
  /** Whether a person may be kept waiting by it, if no terminal shows who is there. */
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
  /** A regular look. `hasDialog` means that the agent shows a dialog of ours, which can bring a hidden prompt up. */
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

/** How long a request waits where a person might be kept waiting, and there is no terminal to see them at. */
const BLIND_MS = 2 * MINUTE
/** A shorter outage is no reason to take a request from the phone. */
const OUTAGE_MS = 2 * SECOND
/** Time for the agent to say why it ended the hook. */
const EXPLAIN_MS = 500
/** Time for a caller to find or start another link. */
const RETURN_MS = 30 * SECOND
/** A terminal's access time moves in steps of 8 seconds. */
const RECENT_KEY_MS = 10 * SECOND
/** Nobody reads and answers a prompt sooner, so what ends it before then is a hook or a reviewer. */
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

/** What a link that starts again keeps of a request that the link before it held. */
export function afterRestart(request: Request, now: number): Request | undefined {
  // A script may go on waiting by itself, and then its card is not this link's to close.
  if (request.isScript) return undefined
  // Nothing follows that prompt any more, so only the turn can end it.
  if (request.stage === 'terminal') return { ...request, outlastsTurn: false }
  // Its caller is on its way back.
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
  // With a time-out that denies, the relay must not be able to lift it by staying away.
  const isCutOff = outageMs >= OUTAGE_MS && typingLeftMs(moment) > 0 && request.denyAt === undefined
  return isBlind || (request.hidesPrompt && (hasTypedSince || isCutOff)) ? handBack(request, moment) : { request }
}

function deliver({ decision, answer, prompt }: RequestObservation & { type: 'decided' }): Step {
  // A stop that comes late would abort whatever the terminal has approved since.
  const dropsStop = decision.kind === 'deny' && decision.stop === true && prompt !== 'open'
  return {
    outcome: { type: 'decided', decision: dropsStop ? { ...decision, stop: false } : decision },
    ending: answer
      ? { state: 'delivered', answer, reason: dropsStop ? 'not_stopped' : undefined }
      : { state: 'withdrawn', reason: 'desktop' },
  }
}

/** The time-out that the user set denies even when nobody can be asked, so then the caller goes on waiting for that. */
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
