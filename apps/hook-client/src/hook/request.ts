import { type Decision, limits } from '#protocol'
import type { Occasion } from '../agents/agent.ts'
import { describe } from '../cli/problem.ts'
import { ask } from '../events/ask.ts'
import type { Presence } from '../events/presence.ts'
import type { Ending } from '../events/queue.ts'
import { settle } from '../events/settle.ts'
import { aborted } from '../events/signals.ts'
import { log } from '../home/log.ts'
import { type Call, draftFor, handOver, presenceFor, tellAgent } from './call.ts'
import { conversationOf } from './conversation.ts'
import { ringNotice } from './notice.ts'
import { promptEnding } from './prompt.ts'
import { endings, isEnding, type Watch, watch } from './watch.ts'
import { words } from './words.ts'

export type Request = Occasion & { type: 'request' }

/** How long a prompt may stay hidden for a relay that does not answer. */
const HIDDEN_PATIENCE_MS = 3000
/** How long the hook waits where a person might be kept waiting, and it has no terminal to see them at. */
const BLIND_MS = 2 * 60_000

/** The life of one request: prints the user's decision, or the time-out's if they set one, or nothing. */
export async function askForAgent(call: Call, request: Request): Promise<void> {
  const { reach, origin } = call
  if (origin.attended === false && !reach.config['wait-unattended']) {
    return origin.blocking ? handOver(call) : ringNotice(call, draftFor(call, 'notice', 'normal', request.body))
  }

  const draft = draftFor(call, 'request', 'high', request.body)
  const presence = presenceFor(call)
  const hidesPrompt = request.hidesPrompt && origin.attended !== false
  if (hidesPrompt && presence.holdMs() > 0) return handOver(call, draft.id)

  const watching = watchRequest(call, request, presence, hidesPrompt)
  let isSent = false
  const onSent = (): void => {
    isSent = true
    // The first look finds the call in the transcript, which it can do only while the call is open.
    watching.check()
  }
  const ending = await conversationOf(call).whileRinging(draft.id, async (): Promise<Ending> => {
    try {
      const asking = { presence, patienceMs: hidesPrompt ? HIDDEN_PATIENCE_MS : undefined, onSent }
      const reply = await ask(reach, draft, asking, watching.signal)
      return tellIfOpen(request, watching, reply.decision) ?? reply.ending
    } catch (reason) {
      if (isEnding(reason)) return reason
      log(describe(reason))
      if (hidesPrompt) return endings.steppedAside
      // The time-out that the user set denies even when nodbell has failed.
      return reach.config['deny-after'] === undefined
        ? endings.expired
        : aborted(watching.signal).catch((ended: Ending) => ended)
    }
  })

  if (ending === endings.steppedAside) return handOver(call, draft.id)
  if (ending === endings.timedOut) tellAgent(request.output({ kind: 'deny', reason: words.timedOut }))
  if (reach.machine) await settle(reach.machine, draft.id, ending, isSent)
  const changed = ending === endings.changed && (await request.again?.())
  if (changed) await askForAgent({ ...call, at: Date.now() }, changed)
}

/** Returns how the prompt ended if it has, and then tells the agent nothing. */
function tellIfOpen(request: Request, watching: Watch, decision: Decision): Ending | undefined {
  const ending = watching.check()
  if (ending?.state === 'withdrawn') return ending
  // A stop that comes late would abort whatever the terminal has approved since.
  const isSafe =
    decision.kind !== 'deny' || !decision.stop || request.look(request.hidesPrompt ? 'hidden' : 'showing') === 'open'
  tellAgent(request.output(isSafe ? decision : { ...decision, stop: false }))
  return undefined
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
    return waited >= limits.requestMs ? endings.expired : undefined
  })
}
