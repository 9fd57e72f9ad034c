import { useEffect, useLayoutEffect, useState } from 'preact/hooks'
import type { OpenedBody } from '#protocol'
import { loadBody } from '../inbox/records.ts'
import type { StoredEvent } from '../inbox/stored-event.ts'
import { useSession } from '../shell/session.ts'
import { loadView } from './subject.tsx'

/** The verified body once it is here. After a failure it is tried again whenever the link to the relay changes. */
export function useBody(event: StoredEvent): { opened?: OpenedBody; failure?: unknown } {
  const { device, feed } = useSession()
  const [state, setState] = useState<ReturnType<typeof useBody>>({})
  const load = (): void => {
    Promise.all([loadBody(device, event), loadView(event.preview.kind)]).then(
      ([opened]) => setState({ opened }),
      (failure) => setState((before) => (before.opened ? before : { failure })),
    )
  }
  useLayoutEffect(load, [event.id])
  const retryOn = state.failure ? `${feed.link.value} ${event.tag}` : undefined
  useEffect(() => {
    if (retryOn) load()
  }, [retryOn])
  return state
}
