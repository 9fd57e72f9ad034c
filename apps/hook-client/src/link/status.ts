import { type Context, cut, maskSecrets, type Status, shortContext } from '#protocol'
import { abilities, restrictionOn, voiceOf, whyNot } from './abilities.ts'
import type { Controls } from './agent.ts'
import { type Conversation, stateOf } from './core/conversation.ts'
import type { Settings } from './settings.ts'

const TITLE_BYTES = 160
const LINE_BYTES = 300

/** The parts of a status that do not follow from the conversation's state. */
export type Extras = Pick<Status, 'messages' | 'next'>

/**
 * A conversation's status, without its ids and times. With the feed off, it has neither a title nor a prompt. A pairing
 * from 0.1.0 has always sent its prompts, so until the user agrees to the feed it withholds only the name.
 */
export function statusOf(
  state: Conversation,
  context: Context,
  controls: Controls,
  settings: Settings,
): Omit<Status, 'conversation' | 'link' | 'at' | 'since' | 'blocked' | keyof Extras> {
  const showsPrompts = settings.config().feed
  const name = restrictionOn('feed', settings) ? undefined : state.name
  const title = name ?? (showsPrompts ? state.firstPrompt : undefined)
  const restrictions = [restrictionOn('feed', settings), restrictionOn('replies', settings)]
  return {
    state: stateOf(state),
    title: oneLine(title, TITLE_BYTES),
    line: oneLine(state.lastSaid ?? (showsPrompts ? state.lastPrompt : undefined), LINE_BYTES),
    context: shortContext(context),
    turn: state.phase === 'working' ? state.turn?.id : undefined,
    can: abilities.filter((ability) => !whyNot(ability, state, controls, settings)),
    saysAs: voiceOf(state, controls, settings) === 'say' ? 'user' : 'note',
    restrictions: [...new Set(restrictions.filter((restriction) => restriction !== undefined))],
    failure: state.failure,
    passkey: settings.pairing()?.passkey,
  }
}

function oneLine(text: string | undefined, bytes: number): string | undefined {
  return (text && cut(maskSecrets(text).replace(/\s+/g, ' ').trim(), bytes)) || undefined
}
