// A relay, a browser that has finished its first run, and a machine in memory that is paired with it.
import {
  type Answer,
  api,
  type Connection,
  connect,
  type Decision,
  generateKeys,
  memoryStore,
  type Outgoing,
  startPairing,
  unsealAnswer,
} from '#protocol'
import { type App, openInvite } from '../rigs/app.ts'
import { type Chromium, type ChromiumOptions, startChromium } from '../rigs/chromium.ts'
import { relayAt } from '../rigs/members.ts'
import { type RelayOptions, type RunningRelay, startRelay } from '../rigs/relay.ts'
import { sendReceipt } from '../rigs/sending.ts'

export type Account = {
  relay: RunningRelay
  browser: Chromium
  app: App
  machine: Connection
  /** Uncaught errors, and what the content security policy refused. */
  faults: string[]
  stop(): Promise<void>
}

export async function startAccount(options: ChromiumOptions = {}, relayOptions: RelayOptions = {}): Promise<Account> {
  const [relay, browser] = await Promise.all([startRelay(relayOptions), startChromium(options)])
  const faults: string[] = []
  browser.context.on('weberror', (error) => faults.push(String(error.error().stack)))
  browser.context.on(
    'console',
    (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()),
  )
  const app = await openInvite(browser, relay.origin, relay.invite)
  const machine = await pair(relay.origin, 'devbox', app.addMachine)
  return {
    relay,
    browser,
    app,
    machine,
    faults,
    stop: async () => void (await Promise.all([browser.stop(), relay.stop()])),
  }
}

/** A member in memory. `admit` takes its code to the app, and returns the check characters that the app shows. */
export async function pair(
  origin: string,
  name: string,
  admit: (code: string) => Promise<string>,
  role: 'machine' | 'device' = 'machine',
): Promise<Connection> {
  const relay = relayAt(origin)
  const pairing = await startPairing(relay, await generateKeys({ exportable: true }), role, name)
  const shown = await admit(pairing.code)
  const membership = await pairing.welcome()
  if (shown !== membership.check) throw new Error(`The app shows ${shown}, and the newcomer ${membership.check}.`)
  return connect(membership.self, relay, memoryStore(membership))
}

/** Waits for the answer to a request, and verifies it as the client does. */
export async function answerTo(machine: Connection, event: Outgoing): Promise<Answer> {
  for (const seen: string[] = []; ; ) {
    const roster = await machine.sync()
    const poll = { id: machine.self.id, version: '0.2.0', seq: roster.hashes.length, seen, read: [], wait: true }
    const { answers } = await machine.call(api.pollLink, poll)
    const answer = answers.find(({ id }) => id === event.draft.id)?.answer
    seen.push(...answers.map(({ tag }) => tag))
    if (answer) return unsealAnswer(machine.self, await machine.sync(), event, answer)
  }
}

/** As `answerTo`, and then says that the agent was told. */
export async function deliver(machine: Connection, event: Outgoing): Promise<Decision> {
  const { decision, hash } = await answerTo(machine, event)
  await sendReceipt(machine, event.draft.id, { state: 'delivered', answer: hash })
  return decision
}
