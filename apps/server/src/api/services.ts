import type { Activity } from '../auth/activity.ts'
import type { Rosters } from '../auth/rosters.ts'
import type { Sessions } from '../auth/sessions.ts'
import type { Secrets } from '../database/secrets.ts'
import type { Store } from '../database/store.ts'
import type { Clock } from '../system/clock.ts'
import type { Log } from '../system/log.ts'
import type { Metrics } from '../system/metrics.ts'
import type { Settings } from '../system/settings.ts'
import type { Polls } from '../waiting/polls.ts'

/** What `relay.ts` hands to each feature. */
export interface Services {
  settings: Settings
  store: Store
  clock: Clock
  log: Log
  metrics: Metrics
  polls: Polls
  rosters: Rosters
  sessions: Sessions
  activity: Activity
  secrets(): Promise<Secrets>
}
