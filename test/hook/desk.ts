// What the tests of the built client share: one relay for a file, and a fresh account and machine for each test.
import { join } from 'node:path'
import { afterAll, beforeAll, onTestFinished } from 'vitest'
import { api, type Connection, type Decision, sendAnswer } from '#protocol'
import { type Card, type PairOptions, pairMachine, startHook, waitForCard } from '../rigs/machine.ts'
import { firstDevice, relayAt } from '../rigs/members.ts'
import type { Payload } from '../rigs/payloads.ts'
import { type Postgres, startPostgres } from '../rigs/postgres.ts'
import type { LiveProcess } from '../rigs/process.ts'
import { type PushService, type Subscription, startPushService } from '../rigs/push-service.ts'
import { type RunningRelay, startRelay } from '../rigs/relay.ts'
import { createSandbox, type RunOptions, type Sandbox } from '../rigs/sandbox.ts'

export type Services = { relay: RunningRelay; replica?: RunningRelay; push: PushService }

/** With `replicated`, there are two relays on one Postgres. */
export function useServices({ replicated = false } = {}): Services {
  const services = {} as Services
  let postgres: Postgres | undefined
  beforeAll(async () => {
    services.push = await startPushService()
    if (replicated) postgres = await startPostgres()
    const env = { NODBELL_PUSH_HOSTS: services.push.origin, DATABASE_URL: await postgres?.createDatabase() }
    services.relay = await startRelay({ env })
    if (replicated) services.replica = await startRelay({ env })
  })
  afterAll(async () => {
    await Promise.all([services.relay.stop(), services.replica?.stop(), services.push.stop()])
    await postgres?.stop()
  })
  return services
}

export async function testSandbox(): Promise<Sandbox> {
  const sandbox = await createSandbox()
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') console.log((await sandbox.nodbell(['log'])).stdout)
    await sandbox.stop()
  })
  return sandbox
}

export type Asked = { hook: LiveProcess; card: Card; answer(decision: Decision): Promise<void> }

export type Desk = {
  sandbox: Sandbox
  phone: Connection
  machine: string
  /** Starts the hook, and waits for its card. */
  ask(input: Payload, env?: RunOptions['env']): Promise<Asked>
  /** Turns on the phone's notifications. */
  subscribe(): Promise<Subscription>
}

/** The hooks, in the settings of an agent that is not there, so that no time goes into asking it for its version. */
async function installLauncher(sandbox: Sandbox): Promise<void> {
  const env = { PATH: '/usr/bin:/bin', CLAUDE_CONFIG_DIR: join(sandbox.dir, 'no-agent') }
  const { code, stderr } = await sandbox.nodbell(['install'], { env })
  if (code !== 0) throw new Error(`nodbell install failed: ${stderr}`)
}

/** Unless `thin` is false, the desk's hooks go through the launcher, as an agent's do. */
export async function openDesk(
  { relay, push }: Services,
  options?: PairOptions & { thin?: boolean; device?: Connection },
): Promise<Desk> {
  const sandbox = await testSandbox()
  const phone = options?.device ?? (await firstDevice(relayAt(relay.origin), await relay.newInvite()))
  const machine = await pairMachine(sandbox, phone, options)
  if (options?.thin !== false && !options?.install) await installLauncher(sandbox)
  const seen = new Set([(await waitForCard(phone, () => true)).id])
  return {
    sandbox,
    phone,
    machine,
    async ask(input, env) {
      const hook = startHook(sandbox, input, env)
      const card = await waitForCard(phone, ({ id }) => !seen.has(id))
      seen.add(card.id)
      return { hook, card, answer: (decision) => sendAnswer(phone, card, decision) }
    },
    async subscribe() {
      const subscription = push.subscribe()
      await phone.call(api.subscribe, { endpoint: subscription.endpoint, ...subscription.keys })
      return subscription
    },
  }
}

/** What the hook printed for the agent, once it has exited 0. */
export async function printed(hook: LiveProcess): Promise<unknown> {
  const { code, stdout, stderr } = await hook.exited
  if (code !== 0 || stderr) throw new Error(`The hook exited ${code}: ${stderr}`)
  return stdout ? JSON.parse(stdout).hookSpecificOutput.decision : undefined
}
