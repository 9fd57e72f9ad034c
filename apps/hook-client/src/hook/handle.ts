import type { Occasion } from '../agents/agent.ts'
import { notPaired } from '../events/reach.ts'
import { type Call, draftFor, handOver } from './call.ts'
import { conversationOf } from './conversation.ts'
import { finish } from './finish.ts'
import { ringNotice } from './notice.ts'
import { ringForPrompt, watchHandedBack } from './prompt.ts'
import { askForAgent } from './request.ts'
import { reportStatus } from './status.ts'

export async function handle(call: Call, occasion: Occasion): Promise<void> {
  const { origin, reach } = call
  if (occasion.type === 'request')
    return call.request ? watchHandedBack(call, occasion, call.request) : askForAgent(call, occasion)
  if (!reach.machine && !reach.desktop) throw notPaired()
  // An unattended agent does wait, or it would exit and take the hook with it before its last notice was sent.
  if (origin.blocking && (origin.attended !== false || occasion.type === 'working')) return handOver(call)

  switch (occasion.type) {
    case 'prompt':
      return ringForPrompt(call, occasion)
    case 'finished':
      return finish(call, occasion)
    case 'notice':
      if (occasion.body.subject.kind === 'failed') conversationOf(call).enter('idle')
      return ringNotice(call, draftFor(call, 'notice', occasion.urgency, occasion.body))
    case 'working':
    case 'ended':
      return reportStatus(call, occasion)
  }
}
