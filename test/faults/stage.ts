// The programs that a fault run strikes, and the ways to strike them.
import { setTimeout as sleep } from 'node:timers/promises'
import { api, type Connection, retry } from '#protocol'
import { startBalancer } from '../rigs/balancer.ts'
import { addMember, firstDevice, relayAt } from '../rigs/members.ts'
import { startPostgres } from '../rigs/postgres.ts'
import type { Reply } from '../rigs/push-front.ts'
import { type Subscription, startPushService } from '../rigs/push-service.ts'
import { type RunningRelay, startRelay } from '../rigs/relay.ts'
import { until } from '../rigs/until.ts'

export const setups = ['postgres', 'replicas', 'embedded'] as const
export type Setup = (typeof setups)[number]

export type Stage = {
  relays: [RunningRelay, ...RunningRelay[]]
  devices: [Connection, Connection]
  /** Each resolves once what it struck is back. */
  faults: Record<string, (target: number) => Promise<void>>
  /** The delivery id in each push that reached a device. */
  pushed: string[]
}

/** A relay that never recovers must fail the run, and not hold it for ever. */
const giveUp = (): AbortSignal => AbortSignal.timeout(120_000)

/** `keep` is given each thing that has to be stopped in the end. */
export async function setStage(
  setup: Setup,
  keep: <T extends { stop(): Promise<void> }>(part: T) => T,
): Promise<Stage> {
  const push = keep(await startPushService())
  const postgres = setup === 'embedded' ? undefined : keep(await startPostgres())
  const database = postgres && new URL(await postgres.createDatabase())
  const network = database && keep(await startBalancer([Number(database.port)]))
  if (database) database.port = `${network?.port}`
  const env = { NODBELL_PUSH_HOSTS: push.origin, DATABASE_URL: database?.href }
  const relays: Stage['relays'] = [keep(await startRelay({ env }))]
  if (setup === 'replicas') relays.push(keep(await startRelay({ env })))
  const balancer = keep(await startBalancer(relays.map(({ port }) => port)))
  const phone = await firstDevice(relayAt(balancer.origin), relays[0].invite)
  const devices: Stage['devices'] = [phone, await addMember(phone, 'device')]

  const pushed: string[] = []
  const subscriptions: Subscription[] = []
  async function subscribe(target: number): Promise<void> {
    const made = push.subscribe(undefined, ({ text }) => pushed.push(JSON.parse(text).notification.data.push))
    subscriptions[target] = made
    const device = devices[target] as Connection
    await retry(() => device.call(api.subscribe, { endpoint: made.endpoint, ...made.keys }), giveUp())
  }
  await Promise.all([subscribe(0), subscribe(1)])

  /** Lasts until a push has met it, which a test push makes sure of. */
  async function failPushes(target: number, reply: Reply): Promise<void> {
    const [subscription, device] = [subscriptions[target] as Subscription, devices[target] as Connection]
    const before = subscription.requests.length
    const isMet = (): boolean => subscription.requests.length > before
    subscription.replyAlways(reply)
    await sleep(400)
    if (!isMet()) {
      await retry(() => device.call(api.testPush, { id: device.self.id }), giveUp()).catch((error) => {
        // A 410 may have ended the subscription meanwhile.
        if (!isMet()) throw error
      })
    }
    await until('a push to meet its fault', isMet)
    subscription.replyAlways()
  }

  const faults: Stage['faults'] = {
    async 'kill -9'(target) {
      const relay = relays[target] ?? relays[0]
      const { signal, stderr } = await relay.kill('SIGKILL')
      if (signal !== 'SIGKILL') throw new Error(`The relay had ended by itself:\n${stderr.slice(-2000)}`)
      await relay.restart()
    },
    ...(postgres && { 'Postgres restart': () => postgres.restart() }),
    ...(network && {
      async 'silent database connections'() {
        network.silence()
        for (const { origin } of relays) {
          await until('the relay to be healthy again', async () => (await fetch(`${origin}/healthz`)).ok, 60_000)
        }
      },
    }),
    'cut connections': async () => balancer.cut(),
    async 'lost responses'() {
      balancer.loseResponses(true)
      await sleep(300)
      balancer.loseResponses(false)
    },
    'push hangs': (target) => failPushes(target, 'hang'),
    'push 429': (target) => failPushes(target, { status: 429, headers: { 'retry-after': '2' } }),
    'push 500': (target) => failPushes(target, 500),
    async 'push 410'(target) {
      await failPushes(target, 410)
      await subscribe(target)
    },
  }
  return { relays, devices, faults, pushed }
}
