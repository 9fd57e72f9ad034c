// The link's side of the mods: one connection for each Claude Code process, which outlasts /clear and /resume.
import type * as v from 'valibot'
import { MINUTE, randomId, SECOND } from '#protocol'
import { Refusal } from '../../../link/instructions/handlers.ts'
import type { Notes } from '../../../link/notes.ts'
import { bodyOf, type Call, type Routes, WrongLink } from '../../../link/server.ts'
import { isAlive } from '../../../system/processes.ts'
import { parseHookInput } from '../../exchange.ts'
import { parseInput } from '../../parse.ts'
import { type Facts, type Order, type Parcel, Report, type Result, Sender } from './messages.ts'

const POLL_MS = 4 * MINUTE
/** A mod polls again as soon as it has its orders. One that has not done so by now is hung, suspended or gone. */
const SILENCE_MS = 5 * SECOND
/** An order expires this long before the link reports it as refused, so that it is never both refused and carried out. */
const MARGIN_MS = 1.5 * SECOND

/** A mod that is connected and responding. */
export interface Mod {
  readonly facts: Facts
  /** Resolves to what came of the order. Rejects with a `Refusal` if the mod never took it, or was unloaded since. */
  send(order: Order): Promise<Result>
}

export interface Connections {
  routes: Routes
  of(pid: number): Mod | undefined
}

export interface Listener {
  /** The mod has loaded, or has found this link. It reports once it has been given an order. */
  onJoin(pid: number, send: Mod['send']): void
  onChange(pid: number): void
}

interface Pending {
  order: Order
  /** `sent` becomes `taken` with the mod's next poll. */
  stage: 'waiting' | 'sent' | 'taken'
  resolve(result: Result): void
  reject(refusal: Refusal): void
}

interface Connection {
  /** Undefined for a mod that an earlier link saved, until that mod reconnects. */
  instance?: string
  facts?: Facts | undefined
  /** It has missed a poll, or hung up. */
  isAway?: boolean
  orders: Map<string, Pending>
  /** Answers the poll that is being held. */
  answer?: (() => void) | undefined
  silence?: NodeJS.Timeout
}

export function createConnections(notes: Notes, listener: Listener): Connections {
  const connections = new Map<number, Connection>()

  function send(connection: Connection, order: Order): Promise<Result> {
    return new Promise((resolve, reject) => {
      connection.orders.set(randomId(), { order, stage: 'waiting', resolve, reject })
      connection.answer?.()
    })
  }

  function refuse({ orders }: Connection, isLost: (pending: Pending) => boolean): void {
    for (const [id, pending] of orders) {
      if (isLost(pending) && orders.delete(id)) pending.reject(new Refusal('agent_refused'))
    }
  }

  /**
   * Marks the mod as away unless it polls again in time. A suspended agent keeps the orders that it had taken, because
   * it may resume. One that has disconnected loses them.
   */
  function expectPoll(pid: number, connection: Connection, hasHungUp: boolean): void {
    clearTimeout(connection.silence)
    connection.isAway = hasHungUp
    connection.silence = setTimeout(() => {
      refuse(connection, ({ stage }) => hasHungUp || stage !== 'taken')
      Object.assign(connection, { facts: undefined, isAway: true })
      if (connection.orders.size === 0) connections.delete(pid)
      notes.remove('mods', String(pid))
      listener.onChange(pid)
    }, SILENCE_MS)
  }

  function connectionOf({ pid, instance }: Sender): Connection {
    const connection: Connection = connections.get(pid) ?? { orders: new Map() }
    connections.set(pid, connection)
    const isNew = connection.instance !== instance
    if (isNew) refuse(connection, ({ stage }) => stage !== 'waiting')
    if (isNew || connection.isAway) listener.onJoin(pid, (order) => send(connection, order))
    Object.assign(connection, { instance, isAway: false })
    return connection
  }

  async function poll(call: Call): Promise<string> {
    const sender = read(Sender, call)
    connections.get(sender.pid)?.answer?.()
    const connection = connectionOf(sender)
    clearTimeout(connection.silence)
    const at = (stage: Pending['stage']): [string, Pending][] =>
      [...connection.orders].filter(([, pending]) => pending.stage === stage)
    for (const [, pending] of at('sent')) pending.stage = 'taken'

    return new Promise((reply) => {
      const timer = setTimeout(answer, POLL_MS)
      function answer(): void {
        if (connection.answer !== answer) return
        connection.answer = undefined
        clearTimeout(timer)
        expectPoll(sender.pid, connection, call.signal.aborted)
        const expiresAt = Date.now() + SILENCE_MS - MARGIN_MS
        const due = call.signal.aborted ? [] : at('waiting')
        for (const [, pending] of due) pending.stage = 'sent'
        reply(JSON.stringify(due.map(([id, { order }]): Parcel => ({ id, expiresAt, order }))))
      }
      connection.answer = answer
      call.signal.addEventListener('abort', answer)
      if (call.signal.aborted || at('waiting').length > 0) answer()
    })
  }

  async function report(call: Call): Promise<string> {
    const { pid, instance, facts, results } = read(Report, call)
    const connection = connections.get(pid)
    if (connection?.instance !== instance) throw new WrongLink()
    const before = connection.facts
    if (before?.isHalted !== facts.isHalted || before.modes.length !== facts.modes.length)
      notes.write('mods', String(pid), { pid, facts: { ...facts, live: undefined } })
    // The report of a mod that is away is ignored, because it can take no order until it polls again.
    if (!connection.isAway) connection.facts = facts
    for (const result of results) {
      connection.orders.get(result.id)?.resolve(result)
      connection.orders.delete(result.id)
    }
    listener.onChange(pid)
    return ''
  }

  // After a restart, the mods that the previous link knew should reconnect soon. Until then their orders wait, and no
  // request is handed back.
  for (const { pid, facts } of notes.all<{ pid: number; facts: Facts }>('mods')) {
    const connection: Connection = { facts: isAlive(pid) ? facts : undefined, orders: new Map() }
    connections.set(pid, connection)
    expectPoll(pid, connection, true)
  }

  return {
    routes: { '/mod/poll': poll, '/mod/report': report },
    of(pid) {
      const connection = connections.get(pid)
      return connection?.facts && { facts: connection.facts, send: (order) => send(connection, order) }
    },
  }
}

function read<Content extends Sender>(schema: v.GenericSchema<unknown, Content>, call: Call): Content {
  const content = parseInput(schema, parseHookInput(bodyOf(call)))
  if ((content.secret || undefined) !== (process.env.NODBELL_SECRET || undefined)) throw new WrongLink()
  return content
}
