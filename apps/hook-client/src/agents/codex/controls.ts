// The controls of a Codex conversation, which work through its transcript and the shared server.
import type { Conversation } from '../../link/conversation.ts'
import type { Link } from '../../link/link.ts'
import { type Channel, openChannel } from './server/channel.ts'
import { followTurns, type Turns } from './turns.ts'

/** The state that a conversation's hooks use. It is absent where the link's code runs inside a hook. */
export const attached: WeakMap<Conversation, { turns: Turns; channel: Channel }> = new WeakMap()

export function attach(conversation: Conversation, link: Link): void {
  const turns = followTurns(conversation)
  const channel = openChannel(conversation, link, turns)
  attached.set(conversation, { turns, channel })
  conversation.setControls('transcript', {
    activity: () => channel.follow(turns.look()),
    get transcript() {
      const { transcript } = conversation.origin
      return transcript ? async () => (await import('./feed.ts')).codexTranscript(transcript) : undefined
    },
  })
}
