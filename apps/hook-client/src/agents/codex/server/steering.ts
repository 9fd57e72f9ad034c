// The calls that a device can make the server carry out. Each is fixed, so nothing that a device sends selects a
// method.
import * as v from 'valibot'
import { pause, randomId, SECOND } from '#protocol'
import { Refusal } from '../../../link/instructions/handlers.ts'
import { callOnce, ServerError } from './client.ts'
import { type Item, RunningCommands, Turn } from './schemas.ts'
import type { Session, Thread } from './session.ts'

/** A message that came as a turn ended may still begin another. */
const LATE_ECHO_MS = SECOND

const inputOf = (text: string): object[] => [{ type: 'text', text, text_elements: [] }]

const modeOf = ({ model, effort }: Thread, mode: 'plan' | 'default'): object => ({
  collaborationMode: { mode, settings: { model, reasoning_effort: effort ?? null, developer_instructions: null } },
})

/**
 * Begins a turn or joins the running one. Resolves once the words are in the conversation, which in a running turn is
 * at the model's next step. An interrupt before then discards them.
 */
export async function say({ client, events }: Session, thread: Thread, text: string): Promise<void> {
  const id = randomId()
  const ended = new Set<string>()
  let turn: string | undefined
  let settle: (refusal?: Error) => void = () => {}
  const outcome = new Promise<Error | undefined>((resolve) => {
    settle = resolve
  })
  function refuseIfOver(): void {
    if (turn && ended.has(turn)) void pause(LATE_ECHO_MS).then(() => settle(new Refusal('agent_refused')))
  }
  const onItem = (_: Thread, item: Item): void => void (item.clientId === id && settle())
  const onTurnEnded = (_: Thread, { id }: Turn): void => void (ended.add(id) && refuseIfOver())
  const onClosed = (): void => settle(client.closed.reason)

  events.on('item', onItem).on('turnEnded', onTurnEnded)
  client.closed.addEventListener('abort', onClosed)
  try {
    const started = await client.call('turn/start', {
      threadId: thread.id,
      clientUserMessageId: id,
      input: inputOf(text),
    })
    turn = v.parse(v.object({ turn: Turn }), started).turn.id
    refuseIfOver()
    const refusal = await outcome
    if (refusal) throw refusal
  } finally {
    events.off('item', onItem).off('turnEnded', onTurnEnded)
    client.closed.removeEventListener('abort', onClosed)
  }
}

/**
 * Sends a thread's first message without subscribing, because a thread cannot be subscribed to before its first turn.
 */
export async function sayFirst(socket: string, threadId: string, text: string): Promise<void> {
  await callOnce(socket, 'turn/start', { threadId, input: inputOf(text) }).catch(asRefusal)
}

/** A denial has no field for a reason, so the reason is sent into the running turn as a message. */
export async function giveReason({ client }: Session, { id, turn }: Thread, reason: string): Promise<void> {
  await client.call('turn/steer', { threadId: id, expectedTurnId: turn, input: inputOf(reason) })
}

/** Adds a message to a stopped conversation without starting a turn. The model reads it in its next turn. */
export async function leaveWords({ client }: Session, { id }: Thread, text: string): Promise<void> {
  const message = { type: 'message', role: 'user', content: [{ type: 'input_text', text }] }
  await client.call('thread/inject_items', { threadId: id, items: [message] })
}

/**
 * Ends the turns of the agent and its subagents, and the commands that they started. Commands from earlier turns keep
 * running.
 */
export async function stop({ client, threads }: Session): Promise<void> {
  async function stopThread({ id: threadId, turn, running }: Thread): Promise<void> {
    // The turn may have ended by itself just now.
    await client.call('turn/interrupt', { threadId, turnId: turn }).catch(unlessRefused)
    const { data } = v.parse(RunningCommands, await client.call('thread/backgroundTerminals/list', { threadId }))
    for (const { processId } of data.filter(({ itemId }) => running.has(itemId))) {
      await client.call('thread/backgroundTerminals/terminate', { threadId, processId })
    }
  }
  await Promise.all([...threads.values()].filter(({ turn }) => turn).map(stopThread))
}

export async function compact({ client }: Session, thread: Thread): Promise<void> {
  await client.call('thread/compact/start', { threadId: thread.id })
}

export async function enterPlanMode({ client }: Session, thread: Thread): Promise<void> {
  await client.call('thread/settings/update', { threadId: thread.id, ...modeOf(thread, 'plan') })
}

/** As the terminal does it when a plan is accepted there. */
export async function implementPlan({ client }: Session, thread: Thread): Promise<void> {
  await client.call('turn/start', {
    threadId: thread.id,
    input: inputOf('Implement the plan.'),
    ...modeOf(thread, 'default'),
  })
}

function unlessRefused(error: unknown): void {
  if (!(error instanceof ServerError)) throw error
}

export function asRefusal(error: unknown): never {
  throw error instanceof ServerError ? new Refusal('agent_refused', error.message) : error
}
