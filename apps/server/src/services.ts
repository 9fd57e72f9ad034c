import type { Clock } from './clock.ts'
import type { Secrets } from './database/secrets.ts'
import type { Store } from './database/store.ts'
import type { Log } from './operation/log.ts'
import type { Metrics } from './operation/metrics.ts'
import type { Settings } from './operation/settings.ts'
import type { Rosters } from './roster/rosters.ts'
import type { Sessions } from './sessions/sessions.ts'
import type { Polls } from './waiting/polls.ts'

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
  secrets(): Promise<Secrets>
}
