// From a sealed instruction to its receipt. Nothing is done unless a current device has just signed it for this link.
import * as v from 'valibot'
import {
  checkPasskey,
  currentMember,
  type Envelope,
  hasCode,
  type Instruction,
  type InstructionReceipt,
  instructionChallenge,
  type Member,
  NodbellError,
  Order,
  type Report,
  type Roster,
  randomId,
  sealReport,
  steers,
  unsealInstruction,
} from '#protocol'
import { log } from '../../system/log.ts'
import { describe } from '../../system/problem.ts'
import type { Conversations } from '../conversations.ts'
import { feedHandlers } from '../feed/handlers.ts'
import { fileHandlers } from '../files/handlers.ts'
import type { Services } from '../services.ts'
import { words } from '../words.ts'
import { type Errand, type Handlers, Refusal, requireAbility } from './handlers.ts'
import { steeringHandlers } from './steering.ts'
import { createTickets } from './tickets.ts'

export interface Instructions {
  /** Verifies them in order, and begins to carry out each. */
  take(envelopes: Envelope[]): Promise<void>
}

type Verdict = Pick<InstructionReceipt, 'state' | 'reason' | 'detail' | 'result'>

/** How many steering instructions are remembered, so that each is carried out only once, even across a restart. */
const REMEMBERED = 500

/** `launching` has the handlers that need the whole link. */
export function createInstructions(
  services: Services,
  conversations: Conversations,
  launching: Handlers<'folders' | 'start' | 'resume'>,
): Instructions {
  const { settings, notes, outbox } = services
  const tickets = createTickets()
  const handlers: Handlers<Exclude<Order['kind'], 'ticket'>> = {
    ...steeringHandlers(services),
    ...feedHandlers(services),
    ...fileHandlers(services),
    ...launching,
  }
  const done = new Map(notes.read<[string, Verdict][]>('link', 'instructions'))
  const running = new Map<string, Promise<Verdict>>()

  function remember(id: string, verdict: Verdict | undefined): void {
    if (verdict) done.set(id, verdict)
    else done.delete(id)
    for (const oldest of done.keys()) if (done.size > REMEMBERED) done.delete(oldest)
    notes.write('link', 'instructions', [...done])
  }

  async function report(device: Member, channel: string, content: Report): Promise<boolean> {
    const id = randomId()
    const delivery = await outbox.send({
      key: `report ${id}`,
      isUrgent: true,
      // If the relay is down, the report is dropped, because the device will have stopped waiting before the relay is
      // back.
      onDelay: () => outbox.cancel(`report ${id}`),
      async seal({ self }, roster) {
        if (!currentMember(roster, device.id)) throw new NodbellError('member_removed')
        const envelope = await sealReport(self, roster, device, content)
        return { type: 'report', id, device: device.id, channel, envelope }
      },
    })
    if (delivery.status === 'refused' && hasCode(delivery.error, 'too_large')) throw new Refusal('too_large')
    return delivery.status === 'taken'
  }

  async function receive(envelope: Envelope): Promise<void> {
    const machine = await settings.machine()
    const { device, instruction, roster } = await machine.atHead(async (roster) => ({
      ...(await unsealInstruction(machine.self, roster, services.id, envelope)),
      roster,
    }))
    const { id, channel, ticket, counter } = instruction
    const send = (verdict: Verdict): Promise<boolean> =>
      report(device, channel, { type: 'receipt', instruction: id, ticket, counter, ...verdict })
    // A link that ends stops its outbox, so it must not wait for this.
    const reply = (verdict: Verdict): void =>
      void send(verdict)
        .catch((error) => send(refusal(error)))
        .catch((error) => log(describe(error)))

    const { order } = instruction
    const holder = `${device.id} ${channel}`
    if (order.kind === 'ticket') return reply({ state: 'taken', result: { ticket: tickets.issue(holder) } })
    const freshness = tickets.use(holder, ticket, counter)
    // A second receipt for the same instruction could contradict the first.
    if (freshness === 'replayed') return log(words.ignoredInstruction('replayed'))
    if (freshness === 'stale') return reply({ state: 'refused', reason: 'stale_ticket' })
    if (!v.is(Order, order)) return reply({ state: 'refused', reason: 'unsupported' })
    if (steers(order) && !(await isProven(roster, device, instruction)))
      return reply({ state: 'refused', reason: 'passkey_required' })
    if (done.has(id)) return replyAgain(id, reply)

    const conversation = await conversations.withThread(instruction.conversation ?? '')
    const errand: Errand = {
      id,
      device,
      conversation: (ability) => requireAbility(conversation, ability, services),
      isFromMember: async () => currentMember(await (await settings.machine()).roster(), device.id) !== undefined,
      queued: () => reply({ state: 'queued' }),
      report: (content) => report(device, channel, content),
    }
    const verdict = carryOut(order, errand).finally(() => running.delete(id))
    running.set(id, verdict)
    void verdict.then(reply)
  }

  /**
   * Repeats the receipt of a resent instruction. One that was still queued when an earlier link ended gets none,
   * because its outcome is unknown.
   */
  function replyAgain(id: string, reply: (verdict: Verdict) => void): void {
    const [known, coming] = [done.get(id), running.get(id)]
    if (known && (coming || known.state !== 'queued')) reply(known)
    void coming?.then(reply)
  }

  async function isProven(roster: Roster, device: Member, instruction: Instruction): Promise<boolean> {
    const policy = settings.pairing()?.passkey
    const challenge = await instructionChallenge(instruction)
    const checking = policy && checkPasskey(roster, policy, device, challenge, instruction.assertion)
    return Promise.resolve(checking).then(
      () => true,
      () => false,
    )
  }

  async function carryOut(order: Order, errand: Errand): Promise<Verdict> {
    const handler = handlers[order.kind as keyof typeof handlers] as (
      order: Order,
      errand: Errand,
    ) => Promise<Verdict['result']>
    // The id is saved before the order is carried out, because after a crash a lost message is better than a repeated
    // one.
    if (steers(order)) remember(errand.id, { state: 'queued' })
    const verdict = await handler(order, errand).then((result): Verdict => ({ state: 'taken', result }), refusal)
    if (steers(order)) remember(errand.id, verdict.state === 'taken' ? verdict : undefined)
    return verdict
  }

  return {
    async take(envelopes) {
      for (const envelope of envelopes) {
        await receive(envelope).catch((error) => {
          if (!hasCode(error, 'forged', 'old_head', 'member_removed')) throw error
          log(words.ignoredInstruction(error.code))
        })
      }
    },
  }
}

function refusal(error: unknown): Verdict {
  if (error instanceof Refusal) return { state: 'refused', reason: error.reason, detail: error.detail }
  log(describe(error))
  return { state: 'refused', reason: 'failed' }
}
