import { useEffect, useLayoutEffect, useState } from 'preact/hooks'
import type { UnsealedBody } from '#protocol'
import { loadBody } from '../store/records.ts'
import { useSession } from '../store/session.ts'
import type { StoredEvent } from '../store/stored-event.ts'
import { loadView } from './subject.tsx'

/** The verified body once it is here. After a failure it is tried again whenever the link to the relay changes. */
export function useBody(event: StoredEvent): { opened?: UnsealedBody; failure?: unknown } {
  const { device, sync } = useSession()
  const [state, setState] = useState<ReturnType<typeof useBody>>({})
  async function showable(): Promise<UnsealedBody> {
    const [opened] = await Promise.all([loadBody(device, event), loadView(event.preview.kind)])
    if (opened.known) await loadView(opened.body.subject.kind)
    return opened
  }
  const load = (): void => {
    showable().then(
      (opened) => setState({ opened }),
      (failure) => setState((before) => (before.opened ? before : { failure })),
    )
  }
  useLayoutEffect(load, [event.id])
  const retryOn = state.failure ? `${sync.state.value} ${event.tag}` : undefined
  useEffect(() => {
    if (retryOn) load()
  }, [retryOn])
  return state
}
