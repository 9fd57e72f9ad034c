// The instructions that steer an agent: a message, Stop, the fixed commands, and "Allow once" for a blocked action.
import { limits, type OrderOf, revealControls, type Status, summarize } from '#protocol'
import { restrictionOn, voiceOf, whyNoRetry } from '../abilities.ts'
import { GRANT_MS } from '../blocks.ts'
import type { Conversation } from '../conversation.ts'
import { withAttachments } from '../files/attachments.ts'
import type { Services } from '../services.ts'
import { type Errand, type Handlers, Refusal, requireAbility } from './handlers.ts'

/** A message that the agent has not accepted by then is reported as queued, behind a dialog or a running command. */
const QUEUED_MS = 400

export function steeringHandlers(services: Services): Handlers<'say' | 'stop' | 'command' | 'allow_once'> {
  const { settings } = services
  return {
    async say(message, errand) {
      await speak(services, errand.conversation('say'), errand, message)
      return {}
    },
    async stop({ turn }, errand) {
      const { state, controls } = errand.conversation('stop')
      if (state.turn?.id !== turn) throw new Refusal('too_late')
      await controls.stop?.()
      return {}
    },
    async command({ name }, errand) {
      const running = inOrder(errand.conversation(name), errand, (give) =>
        give(() => errand.conversation(name).controls.commands?.[name]?.()),
      )
      await whileQueued(running, errand.queued)
      return {}
    },
    async allow_once({ event, request }, errand) {
      const { state, controls, blocks } = errand.conversation('say')
      const reason = whyNoRetry(state, controls, settings)
      const block = reason ? undefined : await blocks.grant(event, request)
      if (!block) throw new Refusal(reason ?? 'too_late')
      try {
        await whileQueued(controls.retry?.(block.action, summarize(block.body.subject).text, GRANT_MS), errand.queued)
      } catch (error) {
        blocks.revoke(block)
        throw error
      }
      return {}
    },
  }
}

/** Gives the agent a device's message. Resolves once it has taken it. */
export async function speak(
  services: Services,
  conversation: Conversation,
  errand: Errand,
  { text, files = [] }: Omit<OrderOf<'say'>, 'kind'>,
): Promise<void> {
  const { settings } = services
  // Until the user has agreed to remote control on this machine, a message cannot carry files.
  const restriction = files.length > 0 ? restrictionOn('replies', settings) : undefined
  if (restriction || (files.length === 0 && !text.trim())) throw new Refusal(restriction ?? 'unsupported')
  const queued = conversation.extras.messages.filter(({ state }) => state === 'queued')
  if (queued.length >= limits.queuedMessages) throw new Refusal('too_many')

  /**
   * Downloading files takes a while, so the conversation and the settings are checked again just before the agent is
   * told.
   */
  function tell(words: string): Promise<void> | undefined {
    const { state, controls } = requireAbility(conversation, 'say', services)
    return (voiceOf(state, controls, settings) === 'say' ? controls.say : controls.note)?.(revealControls(words))
  }
  const { origin, controls } = conversation
  const taking = inOrder(conversation, errand, (give) =>
    files.length > 0
      ? withAttachments(services, origin, controls.temporaryFolder?.(), files, (lines) =>
          give(() => tell(`${text}\n\n${lines}`.trim())),
        )
      : give(() => tell(text)),
  )
  await followMessage(conversation, errand, taking)
}

/** Resolves once the agent has been given the conversation's latest message or command, or that has failed. */
const lastGiven = new WeakMap<Conversation, Promise<void>>()

/**
 * Keeps messages and commands in order, however long one's files take to download. `prepare` runs once all earlier ones
 * have been handed to the agent, and must end by calling `give`. The next one does not wait for the agent to accept it.
 */
async function inOrder(
  conversation: Conversation,
  errand: Errand,
  prepare: (give: (act: () => Promise<void> | undefined) => Promise<void>) => Promise<void>,
): Promise<void> {
  const before = lastGiven.get(conversation)
  let letNextGo = (): void => {}
  lastGiven.set(conversation, new Promise((resolve) => (letNextGo = resolve)))
  await before
  await prepare(async (act) => {
    if (!(await errand.isFromMember())) throw new Refusal('too_late')
    const taking = act()
    letNextGo()
    await taking
  }).finally(letNextGo)
}

/** Keeps a message's state in the conversation's status, for a device that is asleep when its receipt comes. */
async function followMessage(conversation: Conversation, errand: Errand, taking: Promise<void>): Promise<void> {
  function set(message: Omit<Status['messages'][number], 'id'>): void {
    const others = conversation.extras.messages.filter(({ id }) => id !== errand.id)
    conversation.setExtras({ messages: [...others, { id: errand.id, ...message }].slice(-2 * limits.queuedMessages) })
  }
  try {
    await whileQueued(taking, () => {
      set({ state: 'queued' })
      errand.queued()
    })
    set({ state: 'taken' })
  } catch (error) {
    set({ state: 'refused', reason: error instanceof Refusal ? error.reason : 'failed' })
    throw error
  }
}

async function whileQueued(work: Promise<void> | undefined, onQueued: () => void): Promise<void> {
  const timer = setTimeout(onQueued, QUEUED_MS)
  await Promise.resolve(work).finally(() => clearTimeout(timer))
}
