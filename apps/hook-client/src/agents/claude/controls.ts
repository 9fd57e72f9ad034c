// The controls that a Claude Code conversation has without the mod.
import type { Origin } from '../../link/agent.ts'
import type { Conversation } from '../../link/conversation.ts'
import type { Activity } from '../../link/core/conversation.ts'
import { sendNote, takesNotes } from './inbox.ts'
import { type Session, sessionOf } from './sessions.ts'
import { temporaryFolderOf } from './temporary.ts'

/** `shell` means that only background commands run. `waiting` says nothing of the turn, since a subagent may be asking. */
const ACTIVITIES: Record<string, Activity> = { busy: 'busy', idle: 'idle', shell: 'idle' }

export function attach(conversation: Conversation): void {
  let session: Session = {}
  let inbox: { origin: Origin; isOpen: boolean } | undefined
  conversation.setControls('hooks', {
    activity() {
      const found = sessionOf(conversation.origin.pid, conversation.origin.env)
      // The file describes the process, which may have moved on to another conversation.
      const isOwn = found.sessionId === conversation.origin.conversation
      if (isOwn) session = found
      return (isOwn && ACTIVITIES[found.status ?? '']) || 'unknown'
    },
    title: () => (session.name && session.nameSource === 'user' ? session.name : undefined),
    temporaryFolder: () => temporaryFolderOf(conversation.origin),
    get transcript() {
      const { transcript } = conversation.origin
      return transcript ? async () => (await import('./feed.ts')).claudeTranscript(transcript) : undefined
    },
    get note() {
      const { origin } = conversation
      // The user's settings are read once for each hook, and not at every look.
      if (inbox?.origin !== origin) inbox = { origin, isOpen: takesNotes(origin) }
      return inbox.isOpen ? (text: string) => sendNote(conversation, text) : undefined
    },
  })
}
