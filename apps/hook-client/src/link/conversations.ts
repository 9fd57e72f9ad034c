// All of a link's conversations, and the one timer that ticks them.
import { isLive, limits, SECOND } from '#protocol'
import { configFile } from '../machine/config.ts'
import { pairingFile } from '../machine/pairing-file.ts'
import { log } from '../system/log.ts'
import { describe } from '../system/problem.ts'
import { ancestorsOf } from '../system/processes.ts'
import type { Origin } from './agent.ts'
import { steadyNow } from './clock.ts'
import { type Conversation, type Note, newNote, openConversation } from './conversation.ts'
import { afterRestart } from './core/request.ts'
import type { Services } from './services.ts'
import { versionOf } from './settings.ts'

export interface Conversations {
  /** The conversation that runs there, which is opened if it is new. */
  at(origin: Origin): Promise<Conversation>
  /** Finds a conversation by the agent's own id for it. */
  named(conversation: string): Conversation | undefined
  /** Finds a conversation by the id that the relay and the devices use. */
  withThread(thread: string): Promise<Conversation | undefined>
  all(): Conversation[]
  /** Calls the listener for each agent conversation that is added from now on, after its adapter has set its controls. */
  onAdd(listener: (conversation: Conversation) => void): void
  /** Whether this process was started by the agent of a live conversation. */
  isOffspring(pid: number): boolean
  /** Whether an agent or a request still needs the link. */
  isBusy(): boolean
  /** Continues the conversations that an earlier link saved. */
  restore(): void
  /** Sends the statuses of ended conversations again if the settings have changed, because those no longer tick. */
  followSettings(): void
  /** Stops the timer. With `withdraws`, for when no other link will take over, it also withdraws the open requests. */
  stop(withdraws: boolean): void
}

/** Ended conversations are remembered so that they can be read and resumed. Past this many, the oldest is forgotten. */
const MOST_ENDED = 200
const SUCCESSOR_MS = 5 * SECOND

/** `attach` is called for each conversation once, and gives it the controls of its adapter. */
export function createConversations(services: Services, attach: (conversation: Conversation) => void): Conversations {
  const open = new Map<string, Conversation>()
  const dueAt = new Map<Conversation, number>()
  const listeners = [attach]
  let timer: NodeJS.Timeout | undefined
  let isStopped = false
  let announcedUnder: string | undefined

  const isBusy = ({ origin, state }: Conversation): boolean =>
    state.requests.length > 0 || (origin.agent !== '' && (isLive(state.phase) || state.rings.length > 0))

  function add(note: Note): Conversation {
    const conversation = openConversation(services, note, () => schedule(conversation))
    open.set(note.origin.conversation, conversation)
    if (note.origin.agent) for (const listener of listeners) listener(conversation)
    return conversation
  }

  /** Conversations that tick at the same pace are due at the same time, so that the process wakes once for them all. */
  function schedule(conversation: Conversation): void {
    const pace = conversation.tickMs()
    const at = (Math.floor(steadyNow() / pace) + 1) * pace
    dueAt.set(conversation, Math.min(at, dueAt.get(conversation) ?? at))
    clearTimeout(timer)
    if (!isStopped) timer = setTimeout(tick, Math.min(...dueAt.values()) - steadyNow() + 1)
  }

  function tick(): void {
    for (const [conversation, at] of [...dueAt]) {
      if (at > steadyNow()) continue
      dueAt.delete(conversation)
      try {
        conversation.tick()
      } catch (error) {
        log(describe(error))
      }
      if (isBusy(conversation)) schedule(conversation)
      else forgetOld()
    }
    const [any] = dueAt.keys()
    if (any) schedule(any)
  }

  /**
   * After /clear or /resume, this links the conversation that has just ended in that terminal to the one that replaced
   * it.
   */
  async function pointTo(next: Conversation): Promise<void> {
    const { pid, terminals } = next.origin
    if (next.extras.next) next.setExtras({ next: undefined })
    for (const other of open.values()) {
      const isBefore = other !== next && other.origin.pid === pid && other.state.phase === 'ended' && !terminals
      if (isBefore && Date.now() - other.changedAt < SUCCESSOR_MS) other.setExtras({ next: await next.thread })
    }
  }

  function forgetOld(): void {
    const over = [...open.values()].filter((each) => !isBusy(each)).sort((a, b) => b.changedAt - a.changedAt)
    for (const [index, { origin, changedAt }] of over.entries()) {
      if (origin.agent && index < MOST_ENDED && Date.now() - changedAt < limits.historyMs) continue
      open.delete(origin.conversation)
      services.notes.remove('conversations', origin.conversation)
    }
  }

  return {
    async at(origin) {
      const known = open.get(origin.conversation)
      const conversation = known ?? add(newNote(origin))
      const isNew = !known || !isLive(conversation.state.phase)
      // A guard may ask about a conversation before any hook has told of it.
      const wasScripts = !conversation.origin.agent
      const updating = conversation.update(origin)
      if (wasScripts && origin.agent) for (const listener of listeners) listener(conversation)
      await updating
      if (isNew) await pointTo(conversation)
      return conversation
    },
    named: (conversation) => open.get(conversation),
    async withThread(thread) {
      for (const conversation of [...open.values()]) {
        if (conversation.origin.agent && (await conversation.thread) === thread) return conversation
      }
      return undefined
    },
    all: () => [...open.values()].filter(({ origin }) => origin.agent),
    onAdd: (listener) => void listeners.push(listener),
    isOffspring(pid) {
      const ancestors = ancestorsOf(pid)
      return [...open.values()].some(
        ({ origin, state }) => origin.agent && isLive(state.phase) && ancestors.includes(origin.pid),
      )
    },
    isBusy: () => [...open.values()].some(isBusy),
    restore() {
      for (const note of services.notes.all<Note>('conversations')) {
        const requests = note.state.requests.flatMap((request) => afterRestart(request, steadyNow()) ?? [])
        // Queued messages are dropped from the status, because it is not known whether the agent has accepted them
        // since.
        const messages = note.extras.messages.filter(({ state }) => state !== 'queued')
        const conversation = add({ ...note, state: { ...note.state, requests }, extras: { ...note.extras, messages } })
        if (isBusy(conversation)) schedule(conversation)
      }
      forgetOld()
    },
    followSettings() {
      const { notes } = services
      // Comparing the settings themselves would miss a change that was undone, after a status had been made under it.
      const current = [configFile(), pairingFile()].map(versionOf).join()
      announcedUnder ??= notes.read<string>('link', 'settings')
      if (current === announcedUnder) return
      announcedUnder = current
      notes.write('link', 'settings', current)
      for (const conversation of open.values()) if (!isLive(conversation.state.phase)) conversation.announce()
    },
    stop(withdraws) {
      if (withdraws) for (const conversation of open.values()) conversation.withdrawAll()
      isStopped = true
      clearTimeout(timer)
    },
  }
}
