import type { JSX } from 'preact'
import type { Conversation } from '../store/conversations.ts'
import { useSession } from '../store/session.ts'
import { Problem, useAction } from '../ui/action.tsx'
import { go } from '../ui/routes.ts'
import { can, useTarget } from './instruct.ts'
import { newMessage, sayOnce } from './say.ts'
import { t } from './words.ts'

/** After a turn has failed, tells the agent to go on. The message and its state then show in the conversation. */
export function ContinueButton({ conversation }: { conversation: Conversation }): JSX.Element | null {
  const target = useTarget(conversation)
  const { route } = useSession()
  const action = useAction()
  if (!target || !conversation.status?.failure || !can(conversation, 'say')) return null
  const proceed = async (): Promise<void> => {
    await sayOnce(conversation, target, newMessage(conversation, t.continueMessage))
    if (route.value.screen === 'event') go(`#/conversation/${conversation.key}`)
  }
  return (
    <>
      <button type="button" class="primary" disabled={action.isBusy} onClick={() => action.run(proceed)}>
        {t.continue}
      </button>
      <Problem of={action.failure} />
    </>
  )
}
