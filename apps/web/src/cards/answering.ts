import { useState } from 'preact/hooks'
import { answerChallenge, type Body, type Decision, hasCode, needsPasskey } from '#protocol'
import type { StoredEvent } from '../inbox/stored-event.ts'
import { t } from '../language/language.ts'
import { useSession } from '../shell/session.ts'
import { type Action, useAction } from '../ui/action.tsx'
import { type DraftState, useDraft } from './drafts.ts'

export interface Answering {
  draft: DraftState
  action: Action
  /** The relay has accepted this device's answer, and the feed has yet to say so. */
  isSent: boolean
  failureLead: string | undefined
  send(decision: Decision): void
}

export function useAnswering(event: StoredEvent, body: Body | undefined): Answering {
  const { device, inbox, feed } = useSession()
  const action = useAction()
  const [sentOn, setSentOn] = useState<string>()

  async function send(decision: Decision): Promise<void> {
    const assertion =
      body?.passkey && needsPasskey(body, decision)
        ? await (await import('../passkeys/passkeys.ts')).assertFor(
            device,
            body.passkey,
            await answerChallenge(event.id, event.preview.body, decision),
          )
        : undefined
    await inbox.answer(event, decision, assertion).finally(feed.wake)
    setSentOn(event.tag)
  }

  // The relay may have taken an answer whose confirmation was lost. The card then shows it, and not the failure.
  const isMoot = hasCode(action.failure, 'unreachable') && event.answer?.device === device.self.id
  return {
    draft: useDraft(event.id),
    action: isMoot ? { ...action, failure: undefined } : action,
    isSent: sentOn === event.tag,
    failureLead: hasCode(action.failure, 'request_closed') ? undefined : t.answer.notSent,
    send: (decision) => void action.run(() => send(decision)),
  }
}
