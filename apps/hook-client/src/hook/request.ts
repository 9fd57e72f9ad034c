import type { Draft } from '#protocol'
import type { Occasion } from '../agents/agent.ts'
import { tellAgent } from '../agents/exchange.ts'
import { type Ending, endingOf, endings } from '../events/endings.ts'
import { openEvent, type Reply } from '../events/open-event.ts'
import { withinLimit } from '../events/oversized.ts'
import type { Presence } from '../events/presence.ts'
import { aborted } from '../system/signals.ts'
import { type Call, draftFor, expiry, handOver, presenceFor } from './call.ts'
import { conversationOf } from './conversation.ts'
import { ringNotice } from './notice.ts'
import { promptEnding } from './prompt.ts'
import { type Watch, watch } from './watch.ts'
import { words } from './words.ts'

type Request = Occasion & { type: 'request' }

/** How long a prompt may stay hidden for a relay that does not answer. */
const HIDDEN_PATIENCE_MS = 3000
/** How long the hook waits where a person might be kept waiting, and it has no terminal to see them at. */
const BLIND_MS = 2 * 60_000

/** The life of one request: prints the user's decision, or the time-out's if they set one, or nothing. */
export async function askForAgent(call: Call, request: Request): Promise<void> {
  const { reach, origin } = call
  if (origin.attended === false && !reach.config['wait-unattended']) {
    if (origin.blocking) return handOver(call)
    return ringNotice(call, draftFor(call, 'notice', 'normal', withinLimit(request.body)))
  }

  const draft = draftFor(call, 'request', 'high', request.body)
  // Up to the receipt or the hand-over, so that if the agent kills this hook before either, the next one closes the card.
  const ending = await conversationOf(call).whileRinging(draft.id, () => askUntilItEnds(call, request, draft))
  const changed = ending === endings.changed && (await request.again?.())
  if (changed) await askForAgent({ ...call, at: Date.now() }, changed)
}

/** Resolves to how the request ended, or to nothing if it was handed back, and so is still open. */
async function askUntilItEnds(call: Call, request: Request, draft: Draft): Promise<Ending | undefined> {
  const { reach, origin } = call
  const presence = presenceFor(call)
  const hidesPrompt = request.hidesPrompt && origin.attended !== false
  if (hidesPrompt && presence.holdMs() > 0) return void handOver(call, draft.id)

  const deniesLater = reach.config['deny-after'] !== undefined
  const watching = watchRequest(call, request, presence, hidesPrompt)
  const event = openEvent(reach, draft, {
    presence,
    patienceMs: hidesPrompt && !deniesLater ? HIDDEN_PATIENCE_MS : undefined,
    // The first look finds the call in the transcript, which it can do only while the call is open.
    onSent: watching.check,
  })
  let ending = await event
    .ask(watching.signal)
    .then((reply) => tellIfOpen(request, watching, reply))
    .catch(endingOf)
  // The time-out that the user set denies even when nodbell has failed.
  if (ending === endings.failed && deniesLater) ending = await aborted(watching.signal).catch(endingOf)

  // After a failure the terminal still asks, and a card that exists, or may yet, should say so.
  const hasCard = event.isSent() || (hidesPrompt && reach.machine)
  if (ending === endings.steppedAside || (ending === endings.failed && hasCard)) return void handOver(call, draft.id)
  if (ending === endings.timedOut) tellAgent(request.output({ kind: 'deny', reason: words.timedOut }))
  await event.settle(ending)
  return ending
}

/** Tells the agent the decision, unless its prompt has ended meanwhile. Returns how the request ended. */
function tellIfOpen(request: Request, watching: Watch, { decision, ending }: Reply): Ending {
  const seen = watching.check()
  if (seen?.state === 'withdrawn') return seen
  // A stop that comes late would abort whatever the terminal has approved since.
  const isSafe =
    decision.kind !== 'deny' || !decision.stop || request.look(request.hidesPrompt ? 'hidden' : 'showing') === 'open'
  tellAgent(request.output(isSafe ? decision : { ...decision, stop: false }))
  return ending
}

function watchRequest(call: Call, request: Request, presence: Presence, hidesPrompt: boolean): Watch {
  const denyAfter = call.reach.config['deny-after'] ?? Infinity
  const firstKey = presence.lastKey()
  const isBlind = firstKey === undefined && (hidesPrompt || call.origin.attended === undefined)
  const ended = promptEnding(call, request, hidesPrompt)
  const started = performance.now()
  return watch(call.origin.pid, endings.terminal, () => {
    const waited = performance.now() - started
    const ending = ended()
    if (ending) return ending
    if (waited >= denyAfter) return endings.timedOut
    if ((hidesPrompt && presence.lastKey() !== firstKey) || (isBlind && waited >= BLIND_MS)) return endings.steppedAside
    return expiry(call)
  })
}
