// One connection to the shared server, from opening to closing. This module is loaded only for a conversation that runs
// there.
import { isLive, SECOND } from '#protocol'
import type { Conversation } from '../../../link/conversation.ts'
import { type Report, stateOf } from '../../../link/core/conversation.ts'
import { Refusal } from '../../../link/instructions/handlers.ts'
import type { Link } from '../../../link/link.ts'
import type { Turns } from '../turns.ts'
import { unwrapCommand } from './command.ts'
import { passOnNews } from './news.ts'
import { type Prompts, servePrompts } from './prompts.ts'
import { isActive, openSession, type Thread } from './session.ts'
import { asRefusal, compact, enterPlanMode, say, stop } from './steering.ts'

/** What a visit needs of the channel that makes it. */
export interface Host {
  conversation: Conversation
  link: Link
  turns: Turns
  leftToHooks: Set<string>
  setName(name: string | undefined): void
}

export interface Visit extends Pick<Prompts, 'isReason'> {
  /** Aborts when it is over. */
  closed: AbortSignal
  /** Whether this thread's prompts will come through it. */
  covers(thread: string): Promise<boolean>
  /** Whether the agent or one of its subagents is at work. */
  isBusy(): boolean
  /**
   * Returns the report for the end of the main agent's turn. If the turn ended with a plan, it asks the user about that
   * and returns nothing.
   */
  stopped(message: string): Report | undefined
  say(text: string): Promise<void>
  stop(): Promise<void>
  compact(): Promise<void>
  plan(): Promise<void>
}

/** The connection is closed after it has been unused for this long. */
const LINGER_MS = SECOND

/**
 * Undefined if the server does not have the conversation loaded. A subscriber keeps a thread alive after its terminal
 * has gone, so the visit ends by itself once nothing runs, waits or is watched.
 */
export async function visitServer(socket: string, host: Host): Promise<Visit | undefined> {
  const { conversation, link } = host
  const session = await openSession(socket, conversation.origin.conversation)
  const { client, events, threads } = session
  const prompts = servePrompts(session, conversation, link, host.leftToHooks)
  passOnNews(session, conversation, link, host.turns)
  events.on('changed', ({ subagent, name }) => subagent || host.setName(name))

  const joining = session.join(conversation.origin.conversation)
  const [joined] = await Promise.all([joining, session.joinSubagents()]).catch((error) => {
    client.close()
    throw error
  })
  if (!joined || client.closed.aborted) return void client.close()
  const main: Thread = joined

  let [errands, wasNeeded] = [0, true]
  const isBusy = (): boolean => [...threads.values()].some(isActive)
  const timer = setInterval(() => {
    const isNeeded = errands > 0 || isBusy() || stateOf(conversation.state) !== 'idle' || conversation.live.isWatched
    if (!isLive(conversation.state.phase) || (!isNeeded && !wasNeeded)) client.close()
    wasNeeded = isNeeded
  }, LINGER_MS)
  client.closed.addEventListener('abort', () => clearInterval(timer))

  async function errand(work: () => Promise<void>): Promise<void> {
    errands++
    try {
      await work().catch(asRefusal)
    } finally {
      errands--
      wasNeeded = true
    }
  }

  return {
    closed: client.closed,
    covers: async (thread) => (await session.join(thread)) !== undefined,
    isBusy,
    isReason: prompts.isReason,
    stopped(message) {
      if (main.plan?.text) return void prompts.offerPlan(main)
      const running = [...main.running.values()].flatMap(({ command }) =>
        command ? unwrapCommand(command).command : [],
      )
      const isHelped = [...threads.values()].some((thread) => thread.subagent && isActive(thread))
      return { type: 'stopped', message, running, waitsFor: isHelped ? 'subagent' : undefined }
    },
    say: (text) => errand(() => say(session, main, text)),
    stop: () =>
      errand(async () => {
        // A hook reports an interrupt of the main agent, but not of a subagent.
        const isUntold = !main.turn
        await stop(session)
        if (isUntold) conversation.report({ type: 'interrupted', atTerminal: false })
      }),
    compact: () =>
      errand(async () => {
        // Compacting would replace the running turn.
        if (main.turn) throw new Refusal('agent_refused')
        await compact(session, main)
      }),
    plan: () => errand(() => enterPlanMode(session, main)),
  }
}
