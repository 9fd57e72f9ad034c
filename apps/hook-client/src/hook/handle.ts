import { cut } from '#protocol'
import type { Occasion } from '../agents/agent.ts'
import { sendNotice } from '../events/notify.ts'
import { notPaired } from '../events/reach.ts'
import { settle } from '../events/settle.ts'
import { type Call, draftFor, handOver } from './call.ts'
import { conversationOf } from './conversation.ts'
import { finish } from './finish.ts'
import { ringNotice } from './notice.ts'
import { ringForPrompt, watchHandedBack } from './prompt.ts'
import { askForAgent } from './request.ts'
import { endings } from './watch.ts'

const PROMPT_BYTES = 4000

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

/** Keeps the inbox's row for the conversation true. Rings nobody. */
async function reportStatus(call: Call, occasion: Occasion & { type: 'working' | 'ended' }): Promise<void> {
  const conversation = conversationOf(call)
  const before = conversation.enter(occasion.type)
  const supersedes = conversation.takeNeed()
  // Codex kills a waiting hook outright when the user interrupts, and the card would stay until its lease ran out.
  for (const event of conversation.takeAbandoned())
    if (call.reach.machine) await settle(call.reach.machine, event, endings.terminal, false)
  if (occasion.type === 'ended' && before?.phase !== 'working' && !supersedes) return
  const subject =
    occasion.type === 'ended'
      ? ({ kind: 'ended' } as const)
      : ({ kind: 'working', prompt: occasion.prompt && cut(occasion.prompt, PROMPT_BYTES) } as const)
  if (call.reach.machine)
    await sendNotice(call.reach.machine, draftFor(call, 'notice', 'none', { subject }), { supersedes })
}
