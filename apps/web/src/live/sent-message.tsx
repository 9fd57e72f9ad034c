import type { JSX } from 'preact'
import type { Conversation } from '../store/conversations.ts'
import { addToDraft, dropMessage, type Message } from '../store/messages.ts'
import { Problem, useAction } from '../ui/action.tsx'
import { can, refusalText, type Target } from './instruct.ts'
import { PromptText } from './prompt-text.tsx'
import { say } from './say.ts'
import { t } from './words.ts'

interface SentMessageProps {
  message: Message
  conversation: Conversation
  target: Target | undefined
}

/** A message from this device, with what is known of it. One that may not have arrived stays until the user acts. */
export function SentMessage({ message, conversation, target }: SentMessageProps): JSX.Element {
  const action = useAction()
  const { state, text, files, reason } = message
  const { key } = conversation
  function edit(): void {
    addToDraft(key, text)
    dropMessage(key, message)
  }
  return (
    <div class="feed-row" data-kind="prompt" data-message={state}>
      <p class="prompt">
        <PromptText text={text} files={files} />
      </p>
      <small class="receipt" role="status">
        {t.message[state]}
        {state === 'refused' && ` · ${refusalText(reason)}`}
      </small>
      {(state === 'unconfirmed' || state === 'refused') && (
        <div class="inline-actions">
          {state === 'unconfirmed' && target && can(conversation, 'say') && (
            <button type="button" class="quiet" onClick={() => action.run(() => say(conversation, target, message))}>
              {t.message.again}
            </button>
          )}
          <button type="button" class="quiet" onClick={edit}>
            {t.message.edit}
          </button>
          <button type="button" class="quiet" onClick={() => dropMessage(key, message)}>
            {t.message.discard}
          </button>
        </div>
      )}
      <Problem of={action.failure} />
    </div>
  )
}
