// The parts of Home that draw cards. They are loaded only once there is a card to draw.
import type { ComponentChildren } from 'preact'
import { useRef } from 'preact/hooks'
import { useSession } from '../store/session.ts'
import { lazy } from '../ui/lazy.tsx'

const load = () => import('./card-screens.ts')
const LoadedQueue = lazy(async () => (await load()).Queue)
export const EventScreen = lazy(async () => (await load()).EventScreen)

/** For a first screen that has a card, which should not be drawn without it and then jump. */
export async function loadCards(): Promise<void> {
  await Promise.allSettled([LoadedQueue.load(), EventScreen.load()])
}

export function Queue({ otherwise }: { otherwise: ComponentChildren }): ComponentChildren {
  const hasWaited = useRef(false)
  const isWaiting = useSession().store.waiting.value.length > 0
  hasWaited.current ||= isWaiting
  return hasWaited.current ? <LoadedQueue otherwise={otherwise} /> : otherwise
}
