import { Hono } from 'hono'
import { NodbellError } from '#protocol'
import { accountRoutes } from './accounts/routes.ts'
import { sessionRoutes } from './accounts/sign-in.ts'
import { asCoded, failureResponse, jsonResponse } from './api/failures.ts'
import type { Handlers } from './api/handlers.ts'
import { notFound, registerApi } from './api/register.ts'
import type { Services } from './api/services.ts'
import { createActivity } from './auth/activity.ts'
import { createRosters } from './auth/rosters.ts'
import { createSessions } from './auth/sessions.ts'
import { cleanUpOldData } from './cleanup.ts'
import { createHealthCheck } from './database/health.ts'
import { cacheSecrets } from './database/secrets.ts'
import type { Store } from './database/store.ts'
import { expireEvents } from './events/history.ts'
import { eventRoutes } from './events/routes.ts'
import { inboxRoutes } from './inbox/routes.ts'
import { expireEnvelopes } from './links/envelopes.ts'
import { expireFiles, fileRoutes } from './links/files.ts'
import { formerMachineRoutes } from './links/outdated.ts'
import { linkRoutes } from './links/routes.ts'
import { pairingRoutes } from './pairing/routes.ts'
import { startOutbox } from './push/outbox.ts'
import { pushRoutes } from './push/routes.ts'
import type { PushSender } from './push/sender.ts'
import { rosterRoutes } from './roster/routes.ts'
import type { Clock } from './system/clock.ts'
import { describeFailure, type Log } from './system/log.ts'
import { createMetrics, type Metrics } from './system/metrics.ts'
import type { Settings } from './system/settings.ts'
import { createJob } from './waiting/jobs.ts'
import { createPolls } from './waiting/polls.ts'
import { registerWeb } from './web/routes.ts'

export interface RelayOptions {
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
export function startRelay({ settings, store, clock, log, sendPush, web }: RelayOptions): Relay {
  const polls = createPolls(store.hints, clock)
  const metrics = createMetrics(polls.count)
  const [rosters, sessions, secrets] = [createRosters(store), createSessions(store), cacheSecrets(store)]
  const activity = createActivity(store, { clock, log })
  const services: Services = { settings, store, clock, log, metrics, polls, rosters, sessions, activity, secrets }

  const app = new Hono()
  const links = linkRoutes(services)
  const handlers: Handlers = {
    ...accountRoutes(services),
    ...sessionRoutes(services),
    ...rosterRoutes(services),
    ...pairingRoutes(services),
    ...links.handlers,
    ...fileRoutes(services),
    ...eventRoutes(services),
    ...inboxRoutes(services),
    ...pushRoutes(services),
  }
  registerApi(app, services, handlers, formerMachineRoutes(services))
  const checkHealth = createHealthCheck(store)
  app.get('/healthz', () =>
    checkHealth().then(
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
  const expiries = (
    [
      ['expiries', expireEvents],
      ['envelopes', expireEnvelopes],
      ['files', expireFiles],
    ] as const
  ).map(([topic, expire]) => {
    const job = createJob(topic, services, () => expire(services))
    store.hints.on(topic, job.set)
    job.set(0)
    return job
  })
  const cleanup = createJob('cleanup', services, () => cleanUpOldData(services))
  cleanup.set(0)

  return {
    app,
    metrics,
    async stop() {
      polls.stop()
      await Promise.all([links, activity, outbox, cleanup, ...expiries].map((part) => part.stop()))
    },
  }
}
