import { cut } from '#protocol'
import type { Occasion } from '../agents/agent.ts'
import { endings } from '../events/endings.ts'
import { sendNotice } from '../events/notify.ts'
import { settle } from '../events/settle.ts'
import { type Call, draftFor } from './call.ts'
import { conversationOf } from './conversation.ts'
import { takeNeed } from './notice.ts'

const PROMPT_BYTES = 4000

/** Keeps the inbox's row for the conversation true. Rings nobody. */
export async function reportStatus(call: Call, occasion: Occasion & { type: 'working' | 'ended' }): Promise<void> {
  const { machine } = call.reach
  const conversation = conversationOf(call)
  const before = conversation.enter(occasion.type)
  const supersedes = takeNeed(call)
  // Codex kills a waiting hook outright when the user interrupts, and the card would stay until its lease ran out.
  const abandoned = conversation.takeAbandoned()
  if (!machine) return
  for (const event of abandoned) await settle(machine, event, endings.terminal, true)
  if (occasion.type === 'ended' && before?.phase !== 'working' && !supersedes) return

  const subject =
    occasion.type === 'ended'
      ? ({ kind: 'ended' } as const)
      : ({ kind: 'working', prompt: occasion.prompt && cut(occasion.prompt, PROMPT_BYTES) } as const)
  const { status } = await sendNotice(machine, draftFor(call, 'notice', 'none', { subject }), { supersedes })
  // What is sent late supersedes nothing, lest it close a newer need. So that is left to the next step.
  if (supersedes && status === 'queued') conversation.leaveNeed()
}
