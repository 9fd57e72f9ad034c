// What a device may do to a conversation. The same rules decide what its status offers and which instructions are
// refused.
import { type Ability, isLive, type RefusalReason, type Restriction } from '#protocol'
import { type Consent, hasAgreed } from '../machine/consent.ts'
import type { Controls } from './agent.ts'
import type { Conversation } from './core/conversation.ts'
import { allowedFolder } from './launch/folders.ts'
import type { Settings } from './settings.ts'

/** Why the machine's settings withhold the feed, or full replies, if they do. */
export function restrictionOn(what: Consent, settings: Settings): Restriction | undefined {
  if (!settings.config()[what]) return `${what}_off`
  return hasAgreed(settings.pairing(), what) ? undefined : 'not_agreed'
}

/**
 * How a message would reach the agent now, or why it cannot. On a 0.1.0 pairing whose user has not agreed to remote
 * control, a message is allowed only as a note after a finished turn.
 */
export function voiceOf(state: Conversation, controls: Controls, settings: Settings): 'say' | 'note' | RefusalReason {
  const restriction = restrictionOn('replies', settings)
  if (restriction === 'not_agreed' && state.turn?.end === 'finished' && state.phase === 'idle' && controls.note)
    return 'note'
  if (restriction) return restriction
  if (!isLive(state.phase)) return 'unsupported'
  return controls.say ? 'say' : controls.note ? 'note' : 'unsupported'
}

/** Why the conversation lacks that ability now, or undefined if it has it. */
export function whyNot(
  ability: Ability,
  state: Conversation,
  controls: Controls,
  settings: Settings,
): RefusalReason | undefined {
  const unless = (isSupported: unknown): RefusalReason | undefined => (isSupported ? undefined : 'unsupported')
  switch (ability) {
    case 'say': {
      const voice = voiceOf(state, controls, settings)
      return voice === 'say' || voice === 'note' ? undefined : voice
    }
    case 'stop':
      return unless(controls.stop) ?? (state.phase === 'working' ? undefined : 'too_late')
    case 'compact':
    case 'clear':
    case 'plan':
      return restrictionOn('replies', settings) ?? unless(isLive(state.phase) && controls.commands?.[ability])
    case 'watch':
      return restrictionOn('feed', settings) ?? unless(controls.transcript)
    case 'files':
      return restrictionOn('feed', settings)
    case 'resume':
      if (isLive(state.phase) || !controls.resumesIn) return 'unsupported'
      return allowedFolder(settings.config()['start-in'], controls.resumesIn)
        ? restrictionOn('replies', settings)
        : 'forbidden_path'
  }
}

/** Why a device cannot use "Allow once" in this conversation now, or undefined if it can. */
export function whyNoRetry(state: Conversation, controls: Controls, settings: Settings): RefusalReason | undefined {
  return restrictionOn('replies', settings) ?? (isLive(state.phase) && controls.retry ? undefined : 'unsupported')
}

export const abilities: Ability[] = ['watch', 'say', 'stop', 'compact', 'clear', 'plan', 'files', 'resume']
