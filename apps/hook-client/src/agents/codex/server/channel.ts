// A conversation's channel to Codex's shared server. It connects only while there is something to follow or to do.
import { isLive, SECOND } from '#protocol'
import type { Controls } from '../../../link/agent.ts'
import { steadyNow } from '../../../link/clock.ts'
import type { Conversation } from '../../../link/conversation.ts'
import { type Activity, stateOf } from '../../../link/core/conversation.ts'
import { Refusal } from '../../../link/instructions/handlers.ts'
import type { Link } from '../../../link/link.ts'
import { log } from '../../../system/log.ts'
import { describe } from '../../../system/problem.ts'
import type { Turns } from '../turns.ts'
import { followReturn } from './discovery.ts'
import { socketOf } from './socket.ts'
import type { Visit } from './visit.ts'
import { words } from './words.ts'

export interface Channel {
  /**
   * Takes the main agent's activity from the transcript, and corrects it with what the server knows. Connects if there
   * is work.
   */
  follow(activity: Activity): Activity
  /** Whether the server will send this thread's prompts here, so that no hook has to ask. */
  covers(thread: string): Promise<boolean>
  /** A hook asks about this call, so the server's request for it must not ring again. */
  leaveToHook(call: string): void
  /** Connects, if the conversation runs in the server. */
  join(): Promise<Visit | undefined>
  /** The connection, if there is one now. */
  current(): Visit | undefined
}

const RETRY_MS = 5 * SECOND

/**
 * Codex puts the name of a server's first client on all of its requests to the model. This client is never the first,
 * because it connects only to a server that has already run a hook, or that a terminal has reconnected to.
 */
export function openChannel(conversation: Conversation, link: Link, turns: Turns): Channel {
  const leftToHooks = new Set<string>()
  let visit: Visit | undefined
  let connecting: Promise<Visit | undefined> | undefined
  let failedAt = -Infinity
  let name: string | undefined
  /** Where it ran when the controls were last set, and whether that is the shared server. */
  let known: { place: string; isServer: boolean } | undefined
  let isAwaitingEnd = false
  /** If the server was killed during a turn, the transcript shows that turn as running for ever. */
  let isTranscriptStuck = false

  const current = (): Visit | undefined => (visit?.closed.aborted ? undefined : visit)

  async function connect(): Promise<Visit | undefined> {
    const socket = isInServer() && socketOf(conversation.origin)
    if (!socket) return undefined
    const { visitServer } = await import('./visit.ts')
    function setName(given: string | undefined): void {
      name = given
    }
    return visitServer(socket, { conversation, link, turns, leftToHooks, setName })
  }

  async function join(): Promise<Visit | undefined> {
    if (current()) return visit
    connecting ??= connect()
      .catch((error) => void log(words.unreachable(describe(error))))
      .then((made) => {
        visit = made
        connecting = undefined
        failedAt = made ? -Infinity : steadyNow()
        return made
      })
    return connecting
  }

  async function needed(): Promise<Visit> {
    const joined = await join()
    if (!joined) throw new Refusal('agent_refused')
    return joined
  }

  const controls: Controls = {
    title: () => name,
    async say(text) {
      const [joined, socket] = [await join(), socketOf(conversation.origin)]
      if (joined) return joined.say(text)
      if (!socket || conversation.state.phase !== 'idle') throw new Refusal('agent_refused')
      await (await import('./steering.ts')).sayFirst(socket, conversation.origin.conversation, text)
    },
    stop: async () => (await needed()).stop(),
    get commands() {
      const plan = async (): Promise<void> => (await needed()).plan()
      const compact = async (): Promise<void> => (await needed()).compact()
      return conversation.state.phase === 'idle' ? { plan, compact } : {}
    },
  }

  /** A conversation can be resumed in another process, inside the server or outside it. */
  function isInServer(): boolean {
    const { origin } = conversation
    const place = `${origin.pid} ${origin.transcript}`
    if (known?.place !== place) {
      known = { place, isServer: !!origin.terminals && !!origin.transcript && !!socketOf(origin) }
      conversation.setControls('server', known.isServer ? controls : undefined)
    }
    if (known.isServer) awaitEnd()
    return known.isServer
  }

  function awaitEnd(): void {
    if (isAwaitingEnd) return
    isAwaitingEnd = true
    void conversation
      .waitFor(() => false)
      .then(() => {
        isAwaitingEnd = false
        return followReturn(conversation, link)
      })
  }

  // A killed link leaves its record of the open prompts, which is of no use once the conversation has ended.
  if (!isLive(conversation.state.phase)) link.notes.remove('codex', conversation.origin.conversation)
  conversation.live.on('watched', (isWatched) => void (isWatched && isLive(conversation.state.phase) && join()))

  return {
    join,
    current,
    leaveToHook: (call) => void leftToHooks.add(call),
    covers: async (thread) => (await (await join())?.covers(thread).catch(() => false)) ?? false,
    follow(written) {
      if (!isInServer()) return written
      const joined = current()
      isTranscriptStuck = written === 'busy' && (joined ? !joined.isBusy() : isTranscriptStuck)
      if (joined) return joined.isBusy() ? 'busy' : 'idle'
      const activity = isTranscriptStuck ? 'idle' : written
      const hasWork = activity === 'busy' || stateOf(conversation.state) !== 'idle'
      if (hasWork && steadyNow() - failedAt > RETRY_MS) void join()
      // Only the server knows of subagents.
      return connecting && activity === 'idle' ? 'unknown' : activity
    },
  }
}
