// The controls of a Gemini CLI conversation. They only read, because it takes input only from its terminal.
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
