import { useState } from 'preact/hooks'
import { answerChallenge, type Body, type Decision, hasCode, needsPasskey } from '#protocol'
import { type DraftState, useDraft } from '../store/drafts.ts'
import { useSession } from '../store/session.ts'
import type { StoredEvent } from '../store/stored-event.ts'
import { type Action, useAction } from '../ui/action.tsx'
import { t } from './words.ts'

export interface Answering {
  draft: DraftState
  action: Action
  /** The relay has accepted this device's answer, and the sync has yet to say so. */
  isSent: boolean
  failureLead: string | undefined
  send(decision: Decision): void
}

export function useAnswering(event: StoredEvent, body: Body | undefined): Answering {
  const { device, store, sync } = useSession()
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
    await store.answer(event, decision, assertion).finally(sync.wake)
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
