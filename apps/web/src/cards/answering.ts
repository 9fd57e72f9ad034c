import { useEffect, useState } from 'preact/hooks'
import { type Body, type Decision, hasCode, SECOND } from '#protocol'
import { type DraftState, draftOf } from '../store/drafts.ts'
import { useSession } from '../store/session.ts'
import { type Status, type StoredEvent, statusOf } from '../store/stored-event.ts'
import { type Action, useAction } from '../ui/action.tsx'
import { mayHaveArrived } from './outcome-text.ts'
import { t } from './words.ts'

export interface Answering {
  /** As the store has it, or ahead of it where this device knows more about its own answer. */
  status: Status | 'unconfirmed'
  /** Whether the answer that stands is this device's. */
  isOwn: boolean
  draft: DraftState
  action: Action
  failureLead: string | undefined
  send(decision: Decision): void
}

/** Time for the relay to finish a call whose connection has just broken, before it is asked about it. */
const GRACE_MS = SECOND

export function useAnswering(event: StoredEvent, body: Body | undefined): Answering {
  const { device, store, sync } = useSession()
  const action = useAction()
  const [sentOn, setSentOn] = useState<string>()
  const [draft, change] = draftOf(event.id)

  async function send(decision: Decision): Promise<void> {
    const assertion =
      body?.passkey && (await (await import('../passkeys/passkeys.ts')).assertionFor(device, event, body, decision))
    // This is noted first, so that it also holds after a reload in the middle of the call.
    change({ unconfirmed: true })
    try {
      await store.answer(event, decision, assertion).finally(sync.wake)
    } catch (error) {
      if (!mayHaveArrived(error)) change({ unconfirmed: false })
      throw error
    }
    setSentOn(event.tag)
    if (draftOf(event.id)[0].unconfirmed) change({ unconfirmed: false })
  }

  const stated = statusOf(event, store.roster.value)
  const isSent = stated === 'waiting' && sentOn === event.tag
  const isInDoubt = stated === 'waiting' && !!draft.unconfirmed && !action.isBusy
  useEffect(() => {
    if (!isInDoubt) return
    let isCurrent = true
    const timer = setTimeout(async () => {
      await sync.refresh()
      if (isCurrent) change({ unconfirmed: false })
    }, GRACE_MS)
    return () => {
      isCurrent = false
      clearTimeout(timer)
    }
  }, [isInDoubt])

  const status = isSent ? 'sent' : isInDoubt ? 'unconfirmed' : stated
  // A call that broke off is reported only once the relay has said that the request still waits.
  const isMoot = mayHaveArrived(action.failure) && status !== 'waiting'
  return {
    status,
    isOwn: isSent || (event.answer?.device === device.self.id && (stated === 'sent' || stated === 'delivered')),
    draft: [draft, change],
    action: isMoot ? { ...action, failure: undefined } : action,
    failureLead: hasCode(action.failure, 'request_closed') ? undefined : t.answer.notSent,
    send: (decision) => void action.run(() => send(decision)),
  }
}
