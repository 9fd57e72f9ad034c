// Passes on what only the server reports: streaming text, failed turns, and actions that the reviewer blocks.
import * as v from 'valibot'
import type { Body } from '#protocol'
import type { Conversation } from '../../../link/conversation.ts'
import type { Link } from '../../../link/link.ts'
import { explained } from '../../asking.ts'
import { commandBody, otherToolBody } from '../../bodies.ts'
import type { Turns } from '../turns.ts'
import { unwrapCommand } from './command.ts'
import { Review } from './schemas.ts'
import type { Session, Thread } from './session.ts'

export function passOnNews({ client, events }: Session, conversation: Conversation, link: Link, turns: Turns): void {
  const { live } = conversation
  /**
   * The id of the item that is being streamed. An item whose start was missed is not streamed, because its text would
   * be incomplete.
   */
  let writing: string | undefined

  function setWriting(item: string | undefined): void {
    writing = item
    if (live.streaming) live.setStreaming('')
  }

  async function reportBlock(thread: Thread, params: unknown): Promise<void> {
    const parsed = v.safeParse(Review, params)
    if (!parsed.success || parsed.output.review.status !== 'denied') return
    const { reviewId, targetItemId, review, action } = parsed.output
    const body: Body = {
      ...(await actionBody(action, conversation.origin.root)),
      blocked: { reason: review.rationale ?? '' },
      entry: targetItemId,
      why: { said: thread.said },
    }
    conversation.report({ type: 'notice', ...explained(link, conversation, { body }), urgency: 'none' }, reviewId)
  }

  events.on('item', ({ subagent }, { type, id }, stage) => {
    if (!subagent && (type === 'agentMessage' || type === 'plan')) setWriting(stage === 'started' ? id : undefined)
  })
  events.on('notification', (thread, { method, params }) => {
    const { itemId, delta } = params
    if (writing && itemId === writing && typeof delta === 'string') live.setStreaming(live.streaming + delta)
    else if (method === 'item/autoApprovalReview/completed') link.background(reportBlock(thread, params))
  })
  events.on('turnEnded', ({ subagent }, { status, error }) => {
    if (subagent) return
    setWriting(undefined)
    if (status === 'failed') turns.fail(error?.message ?? '', error?.codexErrorInfo)
  })
  client.closed.addEventListener('abort', () => setWriting(undefined))
}

function actionBody({ type, ...action }: v.InferOutput<typeof Review>['action'], root: string): Promise<Body> {
  const { command, cwd } = action
  if (command && cwd) return commandBody(unwrapCommand(command).command, undefined, cwd)
  return otherToolBody(type, action, root, root)
}
