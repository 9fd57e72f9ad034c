import { sql } from 'drizzle-orm'
import { Hono } from 'hono'
import { NodbellError } from '#protocol'
import { accountRoutes } from './accounts/routes.ts'
import { asCoded, failureResponse, jsonResponse } from './api/failures.ts'
import { notFound, registerApi } from './api/register.ts'
import type { Clock } from './clock.ts'
import { keepSecrets } from './database/secrets.ts'
import type { Store } from './database/store.ts'
import { expireEvents } from './events/history.ts'
import { deviceRoutes, machineRoutes } from './events/routes.ts'
import { createWaits } from './events/waits.ts'
import { inboxRoutes } from './inbox/routes.ts'
import { keepHouse } from './operation/housekeeping.ts'
import { describeFailure, type Log } from './operation/log.ts'
import { createMetrics, type Metrics } from './operation/metrics.ts'
import type { Settings } from './operation/settings.ts'
import { pairingRoutes } from './pairing/routes.ts'
import { startOutbox } from './push/outbox.ts'
import { pushRoutes } from './push/routes.ts'
import type { PushSender } from './push/sender.ts'
import { createRosters } from './roster/rosters.ts'
import { rosterRoutes } from './roster/routes.ts'
import type { Services } from './services.ts'
import { sessionRoutes } from './sessions/routes.ts'
import { createSessions } from './sessions/sessions.ts'
import { createAlarm } from './waiting/alarm.ts'
import { createPolls } from './waiting/polls.ts'
import { registerWeb } from './web/routes.ts'

export interface Surroundings {
  settings: Settings
  store: Store
  clock: Clock
  log: Log
  sendPush: PushSender
  /** The folder of the built app. */
  web: string
}

export interface Relay {
  app: Hono
  metrics: Metrics
  /** Answers the polls that are held, and lets work in progress finish. The database stays open. */
  stop(): Promise<void>
}

/** Wires the features together, and starts their background work. */
export function startRelay({ settings, store, clock, log, sendPush, web }: Surroundings): Relay {
  const polls = createPolls(store.hints, clock)
  const metrics = createMetrics(polls.count)
  const [rosters, sessions, secrets] = [createRosters(store), createSessions(store.db), keepSecrets(store)]
  const services: Services = { settings, store, clock, log, metrics, polls, rosters, sessions, secrets }

  const app = new Hono()
  const waits = createWaits(services)
  registerApi(app, services, {
    ...accountRoutes(services),
    ...sessionRoutes(services),
    ...rosterRoutes(services),
    ...pairingRoutes(services),
    ...machineRoutes(services),
    waitForAnswer: waits.waitForAnswer,
    ...deviceRoutes(services),
    ...inboxRoutes(services),
    ...pushRoutes(services),
  })
  app.get('/healthz', () =>
    store.db.execute(sql`select 1`).then(
      () => jsonResponse('{"status":"ok"}'),
      () => failureResponse(new NodbellError('unavailable')),
    ),
  )
  registerWeb(app, web)
  app.notFound((c) => notFound(c.req.path))
  app.onError((error) => {
    log('error', 'request failed', describeFailure(error))
    return failureResponse(asCoded(error))
  })

  const outbox = startOutbox(services, sendPush)
  const expiry = createAlarm('expiry', services, () => expireEvents(services))
  const housekeeping = createAlarm('housekeeping', services, () => keepHouse(services))
  store.hints.on('expiries', expiry.set)
  expiry.set(0)
  housekeeping.set(0)

  return {
    app,
    metrics,
    async stop() {
      polls.stop()
      await Promise.all([waits, outbox, expiry, housekeeping].map((part) => part.stop()))
    },
  }
}
