// A link in memory, for tests of the app. It speaks the real protocol through the real relay, and a test scripts its answers.
import {
  api,
  type BatchItem,
  type Connection,
  type FeedPiece,
  headOf,
  type Instruction,
  type InstructionReceipt,
  type Member,
  type Order,
  type OrderOf,
  prepareEvent,
  type Report,
  randomId,
  retry,
  type Status,
  sealReport,
  sealStatus,
  unsealInstruction,
} from '#protocol'
import { draftOf } from '../rigs/members.ts'
import { until } from '../rigs/until.ts'

type Reply = Pick<InstructionReceipt, 'state' | 'reason' | 'result'> | undefined
type Piece = Partial<Omit<FeedPiece, 'watch' | 'seq'>>
export type Received = Instruction & { order: Order; device: Member }

export const taken = (result = {}): Reply => ({ state: 'taken', result })
export const refused = (reason: string): Reply => ({ state: 'refused', reason })

export interface PlayedConversation {
  id: string
  /** Its screen in the app. */
  route: string
  /** What a new watch starts with. */
  firstPiece: Piece
  update(changes: Partial<Status>): Promise<void>
  /** Sends a piece to those who watch. With `skip`, a piece before it goes missing. */
  feed(piece: Piece, skip?: boolean): Promise<void>
  watchers(): number
}

export interface PlayedLink {
  id: string
  /** By the kind of order. Returning undefined sends no receipt. Without a handler, the order is taken. */
  on: { [Kind in Order['kind']]?: (order: OrderOf<Kind>, received: Received) => Reply | Promise<Reply> }
  /** Resolves to the earliest instruction of this kind that no earlier call has returned. */
  next<Kind extends Order['kind']>(kind: Kind): Promise<Received & { order: OrderOf<Kind> }>
  /** `name` is the `conversation` of its events. */
  converse(name: string, status?: Partial<Status>, firstPiece?: Piece): Promise<PlayedConversation>
  stop(): Promise<void>
}

export async function playLink(machine: Connection, id = randomId()): Promise<PlayedLink> {
  const stopping = new AbortController()
  const conversations = new Map<string, PlayedConversation>()
  const watches = new Map<string, { by: Received; seq: number }>()
  const received: Received[] = []
  const unlessStopped = (error: unknown): unknown => stopping.signal.aborted || Promise.reject(error)

  const sendItem = (
    make: (roster: Awaited<ReturnType<Connection['roster']>>) => Promise<BatchItem>,
  ): Promise<unknown> =>
    machine.atHead(async (roster) =>
      machine.call(api.sendBatch, { id, head: headOf(roster), items: [await make(roster)] }),
    )

  const report = ({ device, channel }: Received, content: Report): Promise<unknown> =>
    sendItem(async (roster) => {
      const envelope = await sealReport(machine.self, roster, device, content)
      return { type: 'report', id: randomId(), device: device.id, channel, envelope }
    })

  const sendPiece = (watch: { by: Received; seq: number }, piece: Piece): Promise<unknown> =>
    report(watch.by, { type: 'feed', watch: watch.by.id, seq: watch.seq++, entries: [], ...piece })

  async function replyTo(instruction: Received): Promise<Reply> {
    const order = instruction.order as Order
    if (order.kind === 'ticket') return taken({ ticket: randomId() })
    received.push(instruction)
    if (order.kind === 'unwatch') watches.delete(order.watch)
    if (order.kind !== 'watch') return (link.on[order.kind] ?? (() => taken()))(order as never, instruction)
    if (order.watch && watches.has(order.watch)) return taken({ watch: order.watch })
    const watch = { by: instruction, seq: 0 }
    await sendPiece(watch, conversations.get(instruction.conversation ?? '')?.firstPiece ?? {})
    watches.set(instruction.id, watch)
    return taken({ watch: instruction.id })
  }

  async function poll(read: string[], wait: boolean): Promise<string[]> {
    const seq = (await machine.roster()).hashes.length
    const asking = { id, version: '0.2.0', seq, seen: [], read, wait }
    const { head, messages } = await retry(() => machine.call(api.pollLink, asking, stopping.signal), stopping.signal)
    const roster = await machine.sync(head)
    for (const { envelope } of messages) {
      const { device, instruction } = await unsealInstruction(machine.self, roster, id, envelope)
      const one = { ...instruction, device } as Received
      const { ticket, counter } = one
      void replyTo(one)
        .then((reply) => reply && report(one, { type: 'receipt', instruction: one.id, ticket, counter, ...reply }))
        .catch(unlessStopped)
    }
    return messages.map((message) => message.id)
  }

  async function converse(
    name: string,
    first: Partial<Status> = {},
    firstPiece: Piece = {},
  ): Promise<PlayedConversation> {
    const { thread } = (await prepareEvent(machine.self, draftOf({ conversation: name }))).preview
    let status: Status = {
      ...{ conversation: thread, link: id, at: 0, state: 'idle', since: Date.now(), title: name },
      ...{ context: { project: 'shop', agent: 'Claude Code' }, can: ['watch', 'say', 'files'], saysAs: 'user' },
      ...{ restrictions: [], blocked: [], messages: [] },
    }
    const watching = () => [...watches.values()].filter(({ by }) => by.conversation === thread)
    const conversation: PlayedConversation = {
      id: thread,
      route: `#/conversation/${machine.self.id}.${thread}`,
      firstPiece,
      async update(changes) {
        status = { ...status, ...changes, at: Math.max(Date.now(), status.at + 1) }
        await sendItem(async (roster) => ({
          type: 'status',
          id: thread,
          status: await sealStatus(machine.self, roster, status),
        }))
      },
      async feed(piece, skip = false) {
        await until('a watcher', () => watching().length > 0)
        for (const watch of watching()) {
          if (skip) watch.seq++
          await sendPiece(watch, piece)
        }
      },
      watchers: () => watching().length,
    }
    conversations.set(thread, conversation)
    await conversation.update(first)
    return conversation
  }

  const link: PlayedLink = {
    id,
    on: {},
    converse,
    async next(kind) {
      const found = await until(`an order to ${kind}`, () => received.find(({ order }) => order.kind === kind))
      received.splice(received.indexOf(found), 1)
      return found as never
    },
    async stop() {
      stopping.abort()
      await polling
      await machine.call(api.closeLink, { id })
    },
  }

  let read = await poll([], false)
  const polling = (async () => {
    for (;;) read = await poll(read, true)
  })().catch(unlessStopped)
  return link
}
