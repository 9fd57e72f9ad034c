import type { Answers } from './answers.ts'
import type { Health } from './health.ts'
import type { Notes } from './notes.ts'
import type { Notices } from './notices.ts'
import type { Outbox } from './outbox.ts'
import type { Settings } from './settings.ts'

/** What `link.ts` hands to each part of the link. */
export interface Services {
  /** The link's id at the relay. */
  id: string
  /** False when the link runs inside its caller's process. It then reports no status and takes no instruction. */
  isShared: boolean
  settings: Settings
  notes: Notes
  health: Health
  outbox: Outbox
  notices: Notices
  answers: Answers
  /** Logs the failure of work that no caller waits on. A link that ends waits for it. */
  background(work: Promise<unknown>): void
}
