// What can be done after a notice: open its files, see the changes, allow a blocked action, or go on after a failure.
import '../styles/live.css'
import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import type { SubjectOf } from '#protocol'
import { SteadyButton } from '../cards/buttons.tsx'
import type { FollowUpProps } from '../cards/follow-up-slot.ts'
import { Stat } from '../cards/stat.tsx'
import { type Conversation, conversationKey } from '../store/conversations.ts'
import { useSession } from '../store/session.ts'
import type { StoredEvent } from '../store/stored-event.ts'
import { Problem, useAction } from '../ui/action.tsx'
import { Icon } from '../ui/icon.tsx'
import { ContinueButton } from './continue-button.tsx'
import { AttachedFiles, NamedFiles } from './file-buttons.tsx'
import { ask, can, type Target, useTarget } from './instruct.ts'
import { t } from './words.ts'

function useConversationOf(event: StoredEvent): Conversation | undefined {
  const wanted = conversationKey(event)
  return useSession().store.conversations.value.find(({ key }) => key === wanted)
}

export function FollowUps({ event, body }: FollowUpProps): JSX.Element {
  const { subject, files, blocked } = body
  const conversation = useConversationOf(event)
  const target = useTarget(conversation)
  // A conversation's own screen has "Continue" next to its message box.
  const isApart = useSession().route.value.screen !== 'conversation'
  return (
    <>
      {files && <AttachedFiles files={files} />}
      {(subject.kind === 'finished' || subject.kind === 'said') && can(conversation, 'files') && (
        <NamedFiles text={subject.message} target={target} />
      )}
      {subject.kind === 'finished' && <ChangesLink event={event} changes={subject.changes} />}
      {subject.kind === 'failed' && isApart && conversation && <ContinueButton conversation={conversation} />}
      {blocked && (
        <AllowOnce
          event={event}
          target={
            body.incomplete === undefined && conversation?.status?.blocked.includes(event.id) ? target : undefined
          }
        />
      )}
    </>
  )
}

interface ChangesLinkProps {
  event: StoredEvent
  changes: SubjectOf<'finished'>['changes']
}

export function ChangesLink({ event, changes }: ChangesLinkProps): JSX.Element | null {
  const isOffered = can(useConversationOf(event), 'files')
  if (!changes?.files) return null
  const content = (
    <>
      <Icon name="changes" />
      {t.changes.files(changes.files)}
      <Stat {...changes} />
    </>
  )
  return isOffered ? (
    <a class="chip" href={`#/changes/${conversationKey(event)}`}>
      {content}
    </a>
  ) : (
    <p class="chip">{content}</p>
  )
}

/** `target` is set only while the machine still offers to allow this very action. */
function AllowOnce({ event, target }: { event: StoredEvent; target: Target | undefined }): JSX.Element {
  const action = useAction()
  const [isAllowed, setAllowed] = useState(false)
  async function allow(): Promise<void> {
    await ask(target, { kind: 'allow_once', event: event.id, request: event.preview.body })
    setAllowed(true)
  }
  return (
    <>
      {target && !isAllowed && (
        <SteadyButton isBusy={action.isBusy} onPress={() => action.run(allow)}>
          {target.passkey && <Icon name="key" />}
          {t.allowOnce}
        </SteadyButton>
      )}
      {isAllowed && (
        <p class="note" role="status">
          {t.allowedOnce}
        </p>
      )}
      <Problem of={action.failure} />
    </>
  )
}
