// What can be seen of a conversation of Gemini CLI's. Nothing can be done to it, since only its terminal takes input.
import type { Conversation } from '../../link/conversation.ts'
import { followSteps, isCancellation } from './transcript.ts'

export function attach(conversation: Conversation): void {
  const nextStep = followSteps(conversation.origin.transcript)
  conversation.setControls('transcript', {
    activity() {
      const step = nextStep()
      if (step && isCancellation(step)) conversation.report({ type: 'interrupted', atTerminal: true })
      // The transcript does not say when a turn is over.
      return 'unknown'
    },
    get transcript() {
      const { transcript } = conversation.origin
      return transcript ? async () => (await import('./feed.ts')).geminiTranscript(transcript) : undefined
    },
  })
}
