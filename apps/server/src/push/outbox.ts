import { generateRequestDetails } from 'web-push'
import { type PushData, SECOND } from '#protocol'
import type { Services } from '../api/services.ts'
import type { Subscription } from '../database/schema.ts'
import { describeFailure } from '../system/log.ts'
import { appOrigin } from '../system/settings.ts'
import { inBatches } from '../waiting/batches.ts'
import { createCounter } from '../waiting/counter.ts'
import { createJob } from '../waiting/jobs.ts'
import { claimDue, type Handled, laneOf, nextDue, record } from './claims.ts'
import { isPushService } from './endpoints.ts'
import { pushMessage } from './message.ts'
import { type Claim, interpret, type Result, reasonToHold } from './rules.ts'
import type { PushResponse, PushSender } from './sender.ts'
import { vapidSubject, vapidTokens } from './vapid.ts'

/**
 * The limit on one account's concurrent sends to one push service, so that a busy account delays only its own pushes.
 */
export const SENDS_PER_ACCOUNT = 64
/** The bound on the connections that one service can keep hanging. */
const SENDS_PER_SERVICE = 8 * SENDS_PER_ACCOUNT

/** Results that arrive within this time are recorded in one transaction, because a transaction costs more than a push. */
const GATHER_MS = 25

/** Sends each push when it falls due. It sleeps until then, and is woken by a hint when something is due sooner. */
export function startOutbox(services: Services, send: PushSender): { stop(): Promise<void> } {
  const { settings, store, clock, log, metrics, secrets } = services
  const authorize = vapidTokens(clock)
  const [atService, ofAccount] = [createCounter(), createCounter()]
  const unfinished = new Set<Promise<void>>()
  const busy = (): string[] => [...atService.reaching(SENDS_PER_SERVICE), ...ofAccount.reaching(SENDS_PER_ACCOUNT)]
  /**
   * Outcomes that could not be written to the database. They are written before the next claim, which would otherwise
   * send those pushes again.
   */
  const unrecorded: Handled[] = []

  const recordSoon = inBatches<Handled, void>(
    async (handled) => {
      await store
        .write((write) => record(write, handled))
        .catch((error: unknown) => {
          unrecorded.push(...handled)
          job.set(0)
          throw error
        })
      return []
    },
    { pauseMs: GATHER_MS },
  )

  const job = createJob('outbox', services, async () => {
    const late = [...unrecorded]
    if (late.length > 0) await store.write((write) => record(write, late))
    unrecorded.splice(0, late.length)
    for (const claim of await store.write((write) => claimDue(write, clock.now(), SENDS_PER_ACCOUNT, busy()))) {
      // Whatever fails here, the claim runs out and the push is due again.
      const work = handle(claim)
        .catch((error: unknown) => log('warn', 'push failed', describeFailure(error)))
        .finally(() => unfinished.delete(work))
      unfinished.add(work)
    }
    return nextDue(store.db, busy())
  })

  async function handle(claim: Claim): Promise<void> {
    const result = reasonToHold(claim, clock.now()) ?? (await deliver(claim, claim.subscription as Subscription))
    metrics.add('pushes_total', `outcome="${result.outcome}"`)
    if (result.outcome === 'refused')
      log('warn', 'push refused', { device: claim.delivery.device, reason: result.reason })
    await recordSoon({ ...result, claim, at: clock.now() })
  }

  async function deliver(claim: Claim, subscription: Subscription): Promise<Result> {
    const { service } = subscription
    // The operator may have taken the service off the list since the device subscribed.
    if (!isPushService(new URL(service), settings.NODBELL_PUSH_HOSTS)) {
      return { outcome: 'refused', reason: 'not in NODBELL_PUSH_HOSTS' }
    }
    const lane = laneOf(claim.delivery.account, service)
    atService.add(service, 1)
    ofAccount.add(lane, 1)
    try {
      const first = await post(claim, subscription, false)
      const response = first.status === 413 ? await post(claim, subscription, true) : first
      return interpret(response, claim.delivery, clock.now())
    } finally {
      if (atService.of(service) === SENDS_PER_SERVICE || ofAccount.of(lane) === SENDS_PER_ACCOUNT) job.set(0)
      atService.add(service, -1)
      ofAccount.add(lane, -1)
    }
  }

  async function post(claim: Claim, subscription: Subscription, lean: boolean): Promise<PushResponse> {
    const { endpoint, p256dh, auth, service, origin } = subscription
    const { delivery, preferences } = claim
    const app = appOrigin(settings) ?? origin
    const message = pushMessage(dataOf(claim), { app, language: preferences.language, lean })
    const { headers, body } = generateRequestDetails({ endpoint, keys: { p256dh, auth } }, message, {
      TTL: Math.max(Math.floor((delivery.expiresAt - clock.now()) / SECOND), 1),
      // Every push is meant to ring, and Android keeps any other urgency back while the phone dozes.
      urgency: 'high',
    })
    const Authorization = authorize(
      (await secrets()).vapid,
      service,
      vapidSubject(settings.NODBELL_PUBLIC_URL ?? origin),
    )
    return send({ endpoint, headers: { ...headers, Authorization }, body })
  }

  store.hints.on('pushes', job.set)
  job.set(0)
  return {
    async stop() {
      await job.stop()
      await Promise.all(unfinished)
    },
  }
}

function dataOf({ delivery: { id: push, kind, seq, machine }, event, entry }: Claim): PushData {
  if (event) {
    const { id, urgency, key, preview } = event
    return { type: 'event', push, id, urgency, reminder: kind === 'reminder', key, preview }
  }
  if (machine) return { type: 'outdated', push, machine }
  return seq ? { type: 'roster', push, seq, entry: entry ?? undefined } : { type: 'test', push }
}
