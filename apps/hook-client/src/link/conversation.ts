// One conversation in the link. It passes observations to the core, sends the status to the relay, and saves its state.
import {
  type Body,
  type Context,
  fits,
  isLive,
  randomId,
  SECOND,
  type Status,
  sealStatus,
  shortContext,
  threadOf,
} from '#protocol'
import { identityOf } from '../system/processes.ts'
import { repositoryOf } from '../system/repository.ts'
import { restrictionOn, whyNoRetry } from './abilities.ts'
import type { Action, Controls, Origin } from './agent.ts'
import { type Blocks, createBlocks } from './blocks.ts'
import { createCards, eventIdOf } from './cards.ts'
import { steadyNow, wallTimeOf } from './clock.ts'
import {
  COUNT_MS,
  type Effect,
  newConversation,
  type Observation,
  type Report,
  type Conversation as State,
  step,
} from './core/conversation.ts'
import type { Moment } from './core/moment.ts'
import { draftNotice, projectContext, type Source, tmuxWindow } from './draft.ts'
import { Live } from './feed/live.ts'
import { clearAttachments } from './files/attachments.ts'
import { withinLimit } from './oversized.ts'
import { keyboardOf, lastInput, terminalsOf } from './presence.ts'
import { createRequests, type Requests } from './requests.ts'
import type { Services } from './services.ts'
import { type Extras, statusOf } from './status.ts'

/** What is saved of a conversation, so that a restarted link can continue it. */
export interface Note {
  origin: Origin
  /** Distinguishes the agent's process from a later one that reuses its process id. */
  identity: string | undefined
  state: State
  context: Context
  extras: Extras
  /** The times of its last status, by the wall clock. */
  at: number
  since: number
  /** The `at` of the status that reported its end, once the relay has accepted that. */
  endSentAt?: number
}

export interface Conversation extends Pick<Requests, 'ask' | 'show' | 'withdrawAll'> {
  readonly origin: Origin
  readonly state: State
  /** All that the adapters can do to it now. */
  readonly controls: Controls
  readonly extras: Extras
  readonly live: Live
  readonly blocks: Blocks
  /** When its status last changed, by the wall clock. */
  readonly changedAt: number
  /** Whether it has ended, and the relay has the status that says so. */
  readonly isEndSent: boolean
  /** Its id for the relay and the devices. Undefined on a machine that is not paired. */
  thread: Promise<string | undefined>
  /** Passes on what the adapter saw. A second report with the same `name` has no effect. */
  report(report: Report, name?: string): void
  /** Shows an action that the agent's own check has blocked. With `action`, a device may allow it once. */
  reportBlock(body: Body, action: Action | undefined, name: string): void
  /** Updates where it runs, from a new hook call. */
  update(origin: Origin): Promise<void>
  /** Sets what one source, such as the hooks or a live channel, can do. A source that was set later wins. */
  setControls(source: string, controls: Controls | undefined): void
  setExtras(extras: Partial<Extras>): void
  /** Resolves to true at the next report of that kind, and to false if the conversation ends first. */
  waitFor(isWanted: (report: Report) => boolean): Promise<boolean>
  status(): ReturnType<typeof statusOf>
  /** Sends its status even if that has not changed, as for a device that has just joined. */
  announce(): void
  /** Checks whether the agent is alive and busy, and whether its prompts are still open. */
  tick(): void
  /** How soon it needs the next tick. */
  tickMs(): number
}

/** Asking tmux for a window's name costs a process, and the name seldom changes. */
const CONTEXT_MS = 10 * SECOND
/** An idle conversation may last for days, and nothing that a tick finds in it rings. */
const IDLE_TICK_MS = 2.5 * SECOND

export function newNote(origin: Origin): Note {
  const [extras, at] = [{ messages: [] }, Date.now()]
  return { origin, identity: undefined, state: newConversation(steadyNow()), context: {}, extras, at, since: at }
}

/** `wake` is called when it may need a tick sooner than it said. */
export function openConversation(services: Services, note: Note, wake: () => void): Conversation {
  const { settings, health, notes, outbox } = services
  const sources = new Map<string, Controls>()
  const listeners = new Set<(report: Report | undefined) => void>()
  const pending: Observation[] = []
  const controls = (): Controls => Object.assign({}, ...sources.values())
  let terminals = isLive(note.state.phase) ? terminalsOf(note.origin.terminals ?? [note.origin.pid]) : []
  let contextAt = -Infinity
  let [noted, announced] = ['', '']

  const moment = (): Moment => ({
    now: steadyNow(),
    keyboard: note.origin.attended === false ? undefined : keyboardOf(lastKey()),
    typingMs: settings.config().typing,
    outageMs: health.outageMs(),
  })
  const lastKey = (): number | undefined => (controls().lastKey ?? ((time) => time))(lastInput(terminals))
  const source = (subagent?: string): Source => ({ ...note.origin, context: { ...note.context, subagent } })
  const cards = createCards(
    services,
    () => note.origin.env,
    (name) => note.state.rings.some(({ id }) => id === name),
  )
  const requests = createRequests(services, cards, {
    state: () => note.state,
    controls,
    moment,
    source,
    observe,
  })
  const blocks = createBlocks(publish)
  const thread = settings.machine().then(
    ({ self }) => threadOf(self, note.origin.conversation),
    () => undefined,
  )

  /** An effect may cause another observation. That one is queued, and handled after the current one. */
  function observe(observation: Observation): void {
    if (pending.push(observation) > 1) return
    try {
      for (const next of pending) {
        const { conversation, effects } = step(note.state, next, moment())
        if (conversation.since !== note.state.since) note.since = wallTimeOf(conversation.since)
        if (isLive(note.state.phase) && !isLive(conversation.phase)) clearAttachments(services, note.origin)
        note.state = conversation
        for (const effect of effects) perform(effect)
      }
    } finally {
      pending.length = 0
    }
    if (observation.type !== 'tick' && observation.type !== 'request') wake()
    publish()
  }

  /**
   * Counts the project's changes for a finished turn's notice. If that fails or is slow, the notice is sent without
   * them.
   */
  function countChanges(id: string): void {
    const { origin } = note
    if (!services.isShared || restrictionOn('feed', settings) || !repositoryOf(origin.root)) return
    observe({ type: 'counted', id, isCounting: true })
    void import('./files/changes.ts')
      .then((changes) => changes.countChanges({ origin, controls: controls() }, AbortSignal.timeout(2 * COUNT_MS)))
      .catch(() => undefined)
      .then((changes) => observe({ type: 'counted', id, isCounting: false, changes }))
  }

  function perform(effect: Effect): void {
    if (effect.type === 'notify') notify(effect)
    else cards.perform(effect)
  }

  function notify({ id, urgency, body, holdMs }: Effect & { type: 'notify' }): void {
    if (body.subject.kind === 'working' && !settings.config().feed) return
    cards.notify(id, { ...draftNotice(source(), urgency, withinLimit(body)), id: eventIdOf(id) }, holdMs)
  }

  const status = (): ReturnType<typeof statusOf> => statusOf(note.state, note.context, controls(), settings)

  /** Sends the status and saves the state, if they changed. A script's conversation has no agent, and so has no status. */
  function publish(): void {
    if (!services.isShared || !note.origin.agent) return
    const blocked = whyNoRetry(note.state, controls(), settings) ? [] : blocks.events()
    const current = { ...status(), ...note.extras, blocked, since: note.since }
    if (JSON.stringify(current) !== announced && settings.pairing()) {
      announced = JSON.stringify(current)
      note.at = Math.max(Date.now(), note.at + 1)
      void sendStatus({ ...current, link: services.id, at: note.at })
    }
    save()
  }

  function save(): void {
    if (JSON.stringify(note) === noted) return
    noted = JSON.stringify(note)
    notes.write('conversations', note.origin.conversation, note)
  }

  async function sendStatus(partial: Omit<Status, 'conversation'>): Promise<void> {
    const delivery = await outbox.send({
      key: `status ${note.origin.conversation}`,
      async seal({ self, host }, roster) {
        const id = await threadOf(self, note.origin.conversation)
        const whole = { ...partial, conversation: id, context: shortContext({ ...partial.context, host }) }
        return { type: 'status', id, status: await sealStatus(self, roster, whole) }
      },
    })
    if (delivery.status !== 'taken' || isLive(partial.state)) return
    note.endSentAt = partial.at
    save()
  }

  return {
    thread,
    blocks,
    live: new Live(),
    status,
    ask: requests.ask,
    show: requests.show,
    withdrawAll: requests.withdrawAll,
    get origin() {
      return note.origin
    },
    get state() {
      return note.state
    },
    get controls() {
      return controls()
    },
    get extras() {
      return note.extras
    },
    get changedAt() {
      return note.at
    },
    get isEndSent() {
      return note.endSentAt === note.at
    },
    report(report, name = randomId()) {
      // The prompts are checked first, because they may show more exactly than the report how a request ended.
      requests.lookAtAll()
      observe({ ...report, id: eventIdOf(name) })
      if (report.type === 'stopped' && !report.waitsFor) countChanges(eventIdOf(name))
      for (const listener of [...listeners]) listener(report)
    },
    reportBlock(given, action, name) {
      const [id, body] = [eventIdOf(name), withinLimit(given)]
      observe({ type: 'notice', id, body, urgency: 'none' })
      // An action that the card cannot show whole is not offered for "Allow once".
      if (action && fits(body, { kind: 'allow' })) blocks.add({ event: eventIdOf(id), body, action })
    },
    async update(origin) {
      const isMoved = origin.pid !== note.origin.pid || !isLive(note.state.phase) || note.identity === undefined
      // The root limits which files a device may read, so it changes only when the agent's process does.
      const root = isMoved ? origin.root : note.origin.root
      const earlier = isMoved ? [] : (note.origin.modes ?? []).filter((mode) => !origin.modes?.includes(mode))
      const modes = [...earlier, ...(origin.modes ?? [])]
      const env = isMoved ? origin.env : { ...note.origin.env, ...origin.env }
      note.origin = { ...origin, root, modes, env, transcript: origin.transcript ?? note.origin.transcript }
      if (isMoved) note.identity = identityOf(origin.pid)
      if (isMoved || origin.terminals) terminals = terminalsOf(origin.terminals ?? [origin.pid])
      const isStale = isMoved || steadyNow() - contextAt > CONTEXT_MS
      if (isStale) contextAt = steadyNow()
      // A shared server's environment names the window that started it, which need not be this conversation's.
      const tmux = isStale && !origin.terminals ? await tmuxWindow(origin.env) : note.context.tmux
      note.context = { ...projectContext(note.origin.root), tmux, agent: origin.agent || undefined }
    },
    setControls(name, given) {
      if (given) sources.set(name, given)
      else sources.delete(name)
      if (noted) publish()
    },
    setExtras(extras) {
      note.extras = { ...note.extras, ...extras }
      publish()
    },
    waitFor: (isWanted) =>
      new Promise((resolve) => {
        listeners.add(function listener(report) {
          const isFound = report !== undefined && isWanted(report)
          if (!isFound && isLive(note.state.phase)) return
          listeners.delete(listener)
          resolve(isFound)
        })
      }),
    announce() {
      announced = ''
      publish()
    },
    tick() {
      // A conversation that has ended may still hold a ring back, or have a script's request.
      const isRunning = isLive(note.state.phase)
      const hasDied = isRunning && note.origin.agent && identityOf(note.origin.pid) !== (note.identity ?? 'unknown')
      if (hasDied) {
        observe({ type: 'died', id: `${note.origin.conversation} ${note.identity} died` })
        for (const listener of [...listeners]) listener(undefined)
        return
      }
      requests.lookAtAll()
      const { activity, title }: Controls = isRunning ? controls() : {}
      observe({ type: 'tick', activity: activity?.() ?? 'unknown', name: title?.() })
    },
    tickMs() {
      const { stop, requests, rings, phase } = note.state
      if (stop && steadyNow() - stop.at < SECOND) return 25
      if (stop || requests.length + rings.length > 0) return 200
      return phase === 'idle' ? IDLE_TICK_MS : SECOND
    },
  }
}
