import { type ComponentType, createContext } from 'preact'
import type { Body } from '#protocol'
import type { StoredEvent } from '../store/stored-event.ts'

export interface FollowUpProps {
  event: StoredEvent
  body: Body
}

/** Draws what can be done after a notice, such as opening its files. That needs the live link, which cards do not know. */
export const FollowUps = createContext<ComponentType<FollowUpProps>>(() => null)
