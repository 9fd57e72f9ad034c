// The prompts of a conversation in the server, from a request's arrival to its answer. The terminal shows each as well.
import { once } from 'node:events'
import { type Decision, SECOND } from '#protocol'
import { hasOwnBus } from '../../../desktop/desktop.ts'
import type { Prompt } from '../../../link/agent.ts'
import { steadyNow } from '../../../link/clock.ts'
import type { Conversation } from '../../../link/conversation.ts'
import type { Link } from '../../../link/link.ts'
import { restartOnFailure } from '../../../link/watchdog.ts'
import { log } from '../../../system/log.ts'
import { describe } from '../../../system/problem.ts'
import { askUser, explained } from '../../asking.ts'
import { words as agentWords } from '../../words.ts'
import { type Card, cardFor } from './cards.ts'
import type { Incoming, RequestId } from './client.ts'
import type { Session, Thread } from './session.ts'
import { giveReason, implementPlan, leaveWords, say } from './steering.ts'
import { words } from './words.ts'

/** What is saved of an open prompt, so that it keeps its card and its deadline when the link restarts. */
interface Noted {
  since: number
  /** How often it has been asked. */
  times: number
}

/** Bounds the restarts, so that a request that crashes the link each time does not start links for ever. */
const MOST_RESTARTS = 3
/** The server says that a thread waits just before it sends the request, and just after that is answered. */
const UNEXPLAINED_MS = 1.5 * SECOND

const logFailure = (error: unknown): void => log(describe(error))

/** A prompt may never end, so the link does not wait for it as it closes. */
const detached = (work: Promise<void>): void => void work.catch(logFailure)

export interface Prompts {
  /** Asks whether to carry out the plan that the thread's turn has ended on. */
  offerPlan(thread: Thread): void
  /**
   * Whether this message is the reason for a denial, which its card already shows. It is true only once for each
   * reason.
   */
  isReason(message: string): boolean
}

/** `leftToHooks` has the calls that a hook has asked about, because the server could not be reached at that moment. */
export function servePrompts(
  session: Session,
  conversation: Conversation,
  link: Link,
  leftToHooks: Set<string>,
): Prompts {
  const { client, events } = session
  /** The keys of the open prompts. A key is removed when the server reports that its prompt is resolved. */
  const open = new Set<string>()
  const reasons = new Set<string>()
  const waitingTimers = new Map<Thread, NodeJS.Timeout>()
  const keyOf = (thread: Thread, id: unknown): string => `${conversation.origin.pid} ${thread.id} ${id}`
  const planKeyOf = (thread: Thread): string => keyOf(thread, `plan ${thread.plan?.id}`)
  const earlier = new Map(link.notes.read<[string, Noted][]>('codex', conversation.origin.conversation))
  const noted = new Map<string, Noted>()

  function note(key: string, value: Noted | undefined): void {
    if (value) noted.set(key, value)
    else noted.delete(key)
    if (noted.size > 0) link.notes.write('codex', conversation.origin.conversation, [...noted])
    else link.notes.remove('codex', conversation.origin.conversation)
  }

  function promptOf(thread: Thread, { body }: Card, isOpen: () => boolean): Prompt {
    return {
      body: { ...body, why: { said: thread.said, task: thread.subagent && thread.task } },
      subagent: thread.subagent,
      // The server says that a prompt is over, and neither who ended it nor how.
      look: () => (!isOpen() ? 'ended' : client.closed.aborted ? 'unknown' : 'open'),
    }
  }

  function show(prompt: Prompt, key: string): void {
    conversation.show(explained(link, conversation, prompt), key)
  }

  /** If the connection closes, it never resolves. The prompt is then asked again on the next connection. */
  async function ask(prompt: Prompt, key: string): Promise<Decision | undefined> {
    const { since = steadyNow(), times = 0 } = earlier.get(key) ?? {}
    earlier.delete(key)
    const done = new AbortController()
    note(key, { since, times: times + 1 })
    client.closed.addEventListener('abort', () => done.abort(), { signal: done.signal })
    if (times < MOST_RESTARTS) restartOnFailure(done.signal)
    const { pid, env } = conversation.origin
    try {
      // Any caller on the link's socket can set a conversation's variables. So desktop buttons are offered only on the
      // user's own session bus.
      const caller = { key, since, pid, env: hasOwnBus(env) ? env : undefined, signal: client.closed }
      // Nobody is kept waiting, so it does not matter whether a terminal can be seen.
      return (await askUser(link, conversation, { ...prompt, hidesPrompt: false }, caller, true)).decision
    } finally {
      done.abort()
      note(key, undefined)
    }
  }

  async function serve(thread: Thread, request: Incoming & { id: RequestId }): Promise<void> {
    const key = keyOf(thread, request.id)
    if (open.has(key)) return
    open.add(key)
    const asked = { ...thread }
    clearTimeout(waitingTimers.get(thread))
    const card = await cardFor(request, thread, conversation.origin).finally(() => ringIfStuck(thread))
    if (!card || leftToHooks.delete(card.body.entry ?? '') || !open.has(key) || client.closed.aborted) return
    const prompt = promptOf(asked, card, () => open.has(key))
    if (!card.result) return show(prompt, key)
    const decision = await ask(prompt, key)
    if (!decision) return

    const { reason, stop } = decision.kind === 'deny' ? decision : { reason: undefined, stop: false }
    // The denial counts even if its reason is not taken.
    if (reason && !stop) await giveReason(session, thread, reason).then(() => reasons.add(reason), logFailure)
    client.answer(request.id, card.result(decision))
    if (!reason || !stop) return
    // The reason is sent only after the turn has stopped, because stopping discards queued messages.
    while (thread.turn) await once(events, 'turnEnded', { signal: client.closed })
    await leaveWords(session, thread, reason)
  }

  async function servePlan(thread: Thread): Promise<void> {
    const [key, { plan }] = [planKeyOf(thread), thread]
    if (!plan?.text || noted.has(key)) return
    const body: Card['body'] = { subject: { kind: 'plan', markdown: plan.text }, entry: plan.id, takes: ['reason'] }
    const decision = await ask(
      promptOf(thread, { body }, () => thread.plan === plan),
      key,
    )
    if (decision?.kind === 'allow') await implementPlan(session, thread)
    else if (decision?.kind === 'deny' && decision.reason && decision.reason !== agentWords.timedOut) {
      await say(session, thread, decision.reason)
    }
  }

  /**
   * Rings for a thread that is waiting without a card, as for a request that is unknown here or was not sent to this
   * client.
   */
  function ringIfStuck(thread: Thread): void {
    clearTimeout(waitingTimers.get(thread))
    const isWaiting = (): boolean => thread.status.activeFlags.length > 0
    if (!isWaiting()) return
    const prompt = promptOf(thread, { body: { subject: { kind: 'attention', message: words.waits } } }, isWaiting)
    const ring = (): void => void (client.closed.aborted || show(prompt, keyOf(thread, `waits ${steadyNow()}`)))
    waitingTimers.set(thread, setTimeout(ring, UNEXPLAINED_MS))
  }

  events.on('request', (thread, request) => detached(serve(thread, request)))
  events.on('notification', (thread, { method, params }) => {
    if (method === 'serverRequest/resolved') open.delete(keyOf(thread, params.requestId))
  })
  events.on('changed', (thread) => {
    ringIfStuck(thread)
    if (earlier.has(planKeyOf(thread))) detached(servePlan(thread))
  })

  return {
    isReason: (message) => reasons.delete(message),
    offerPlan: (thread) => detached(servePlan(thread)),
  }
}
