// One conversation as the server has it: its own thread and its subagents', for as long as one connection lasts.
import { EventEmitter } from 'node:events'
import * as v from 'valibot'
import { type Client, connect, type Incoming, type RequestId, ServerError } from './client.ts'
import { Item, LoadedThreads, Settings, Subscribed, ThreadInfo, ThreadStatus, Turn } from './schemas.ts'

export interface Thread {
  id: string
  /** The name that Codex has given it, if it is a subagent's. */
  subagent?: string | undefined
  /** Its first message. */
  task?: string | undefined
  name?: string | undefined
  transcript?: string | undefined
  model: string
  effort?: string | undefined
  status: ThreadStatus
  /** The id of the turn that is running. */
  turn?: string | undefined
  /** The items of the latest turn that have not ended. */
  running: Map<string, Item>
  /** What the agent has last said, and the plan that it has proposed, since the user's last message. */
  said?: string | undefined
  plan?: Item | undefined
}

export interface SessionEvents {
  /** A thread has been joined, or its status or name has changed. */
  changed: [Thread]
  request: [Thread, Incoming & { id: RequestId }]
  turnStarted: [Thread]
  turnEnded: [Thread, Turn]
  item: [Thread, Item, stage: 'started' | 'completed']
  /** Any other notification about one of its threads. */
  notification: [Thread, Incoming]
}

export interface Session {
  client: Client
  events: EventEmitter<SessionEvents>
  /** The threads that it is subscribed to. */
  threads: ReadonlyMap<string, Thread>
  /** Subscribes to a thread, if that is loaded and belongs to the conversation. Its open requests then come again. */
  join(id: string): Promise<Thread | undefined>
  /** Joins the subagents that are at work. Those that begin later are joined as they do. */
  joinSubagents(): Promise<void>
}

export const isActive = ({ status }: Pick<Thread, 'status'>): boolean => status.type === 'active'

export async function openSession(socket: string, conversation: string): Promise<Session> {
  const events = new EventEmitter<SessionEvents>()
  const threads = new Map<string, Thread>()
  const joining = new Map<string, Promise<Thread | undefined>>()
  const strangers = new Set<string>()
  const client = await connect(socket, receive)

  async function subscribe(id: string, ifActive: boolean): Promise<Thread | undefined> {
    const { thread: info } = v.parse(ThreadInfo, await client.call('thread/read', { threadId: id }))
    if (id !== conversation && (info.sessionId !== conversation || !info.parentThreadId)) return void strangers.add(id)
    // Resuming a thread that is not loaded would load it into this server, away from the process that runs it.
    if (info.status.type === 'notLoaded' || (ifActive && !isActive(info))) return undefined
    // A setting passed here would override the thread's own. The page has the items that open requests are about.
    const params = { threadId: id, excludeTurns: true, initialTurnsPage: { limit: 1, itemsView: 'full' } }
    const thread = threadOf(v.parse(Subscribed, await client.call('thread/resume', params)))
    threads.set(id, thread)
    events.emit('changed', thread)
    return thread
  }

  function join(id: string, ifActive = false): Promise<Thread | undefined> {
    if (threads.has(id) || strangers.has(id)) return Promise.resolve(threads.get(id))
    const attempt =
      joining.get(id) ??
      subscribe(id, ifActive)
        // A thread that keeps no transcript cannot be subscribed to.
        .catch((error) => (error instanceof ServerError ? undefined : Promise.reject(error)))
        .finally(() => joining.delete(id))
    joining.set(id, attempt)
    return attempt
  }

  function receive({ id, method, params }: Incoming): void {
    const { threadId } = params
    if (typeof threadId !== 'string') return
    const thread = threads.get(threadId)
    if (thread && id !== undefined) events.emit('request', thread, { id, method, params })
    else if (thread) follow(thread, { method, params })
    // The server tells every client about every active thread and new subagent, even those of other conversations.
    else if (id !== undefined || (v.is(ThreadStatus, params.status) && params.status.type === 'active')) {
      join(threadId).catch(client.close)
    }
  }

  function follow(thread: Thread, { method, params }: Incoming): void {
    switch (method) {
      case 'thread/status/changed':
        thread.status = v.parse(ThreadStatus, params.status)
        if (thread.status.type === 'notLoaded') client.close()
        return void events.emit('changed', thread)
      case 'thread/name/updated':
        thread.name = v.parse(v.nullish(v.string()), params.threadName) ?? undefined
        return void events.emit('changed', thread)
      case 'thread/settings/updated': {
        const { model, effort } = v.parse(Settings, params).threadSettings
        return void Object.assign(thread, { model, effort })
      }
      case 'turn/started':
        Object.assign(thread, {
          turn: v.parse(Turn, params.turn).id,
          running: new Map(),
          said: undefined,
          plan: undefined,
        })
        return void events.emit('turnStarted', thread)
      case 'turn/completed':
        thread.turn = undefined
        return void events.emit('turnEnded', thread, v.parse(Turn, params.turn))
      case 'item/started':
      case 'item/completed': {
        const [item, stage] = [v.parse(Item, params.item), method === 'item/started' ? 'started' : 'completed'] as const
        noteItem(thread, item, stage === 'started')
        return void events.emit('item', thread, item, stage)
      }
      default:
        events.emit('notification', thread, { method, params })
    }
  }

  return {
    client,
    events,
    threads,
    join,
    async joinSubagents() {
      const { data } = v.parse(LoadedThreads, await client.call('thread/loaded/list', {}))
      await Promise.all(data.map((id) => join(id, true)))
    },
  }
}

function threadOf({
  thread: info,
  model,
  reasoningEffort,
  initialTurnsPage,
}: v.InferOutput<typeof Subscribed>): Thread {
  const turn = initialTurnsPage?.data[0]
  const thread: Thread = {
    id: info.id,
    subagent: info.parentThreadId ? info.agentNickname || info.id : undefined,
    task: info.preview || undefined,
    name: info.name,
    transcript: info.path,
    model,
    effort: reasoningEffort,
    status: info.status,
    turn: turn?.status === 'inProgress' ? turn.id : undefined,
    running: new Map(),
  }
  for (const item of turn?.items ?? []) noteItem(thread, item, item.status === 'inProgress')
  return thread
}

function noteItem(thread: Thread, item: Item, isRunning: boolean): void {
  if (isRunning) return void thread.running.set(item.id, item)
  thread.running.delete(item.id)
  if (item.type === 'userMessage')
    Object.assign(thread, { task: thread.task ?? item.content?.[0]?.text, said: undefined, plan: undefined })
  else if (item.type === 'agentMessage') thread.said = item.text || thread.said
  else if (item.type === 'plan') thread.plan = item
}
