// The mod's connection to the link: a long poll for orders, and a report when something has changed.
import type { Facts, Parcel, Report, Sender } from '../messages.ts'
import type { EngineInterface } from './engine.ts'
import { carryOut } from './orders.ts'
import { dialogs, facts, nextChange, results, session, setMode } from './session.ts'

/** The path of nodbell's launcher. `install` writes it above the mod's code. */
declare const launcher: string

/** Longer than the link holds a poll. */
const POLL_MS = 5 * 60_000
const REPORT_MS = 5000
/** What changes within this time goes in one report. */
const GATHER_MS = 20
const RETRY_MS = 250
/** After this many failures in a row the mod starts a link. Until then a hook may be starting one. */
const PATIENCE = 6
const MOST_STARTS = 3
/** Once it has given up starting one, it looks this often for a link that a hook has started. */
const LOOK_MS = 15_000
/** A poll that lasts this long shows that the link is healthy, and resets the count of starts. */
const STEADY_MS = 10_000

/** The path of the link's socket, while the link is responding. */
let socket: string | undefined

export async function connect($: EngineInterface): Promise<void> {
  const pid = Number((await $.process.hookEnv()).CLAUDE_PID)
  const sender = { pid, instance: `${Date.now()} ${Math.random()}`, secret: await $.env.get('NODBELL_SECRET') }
  setMode((await $.state.get({ plugin: 'engine', key: 'mode' })).value)
  await Promise.all([keepPolling($, sender), keepReporting($, sender)])
}

async function keepPolling($: EngineInterface, sender: Sender): Promise<never> {
  for (let [failures, starts] = [0, 0]; ; ) {
    const began = Date.now()
    const parcels = await poll($, sender).catch(() => undefined)
    if (Date.now() - began > STEADY_MS) starts = 0
    failures = parcels ? 0 : failures + 1
    for (const parcel of parcels ?? []) if (Date.now() < parcel.expiresAt) void carryOut($, parcel)
    if (parcels) continue

    // The mod's dialogs are closed, because no link is left to take their answers. The next link shows them again.
    for (const dialog of dialogs.values()) dialog.abort()
    socket = undefined
    Object.assign(session, { isWatched: false, escalations: [] })
    if (failures % PATIENCE !== 0) await $.clock.sleep(RETRY_MS)
    else if (starts++ < MOST_STARTS && (await startLink($))) continue
    else {
      failures = PATIENCE - 1
      starts = MOST_STARTS
      await $.clock.sleep(LOOK_MS)
    }
  }
}

/** Whoever listens on the socket can speak as the user, so the launcher checks its folder before every poll. */
async function poll($: EngineInterface, sender: Sender): Promise<Parcel[]> {
  const { exitCode, stdout } = await $.process.run([launcher, '--socket'])
  if (exitCode !== 0) throw new Error('There is no socket that can be trusted')
  socket = stdout
  return JSON.parse(await post($, stdout, '/mod/poll', sender, POLL_MS))
}

async function startLink($: EngineInterface): Promise<boolean> {
  const ended = await $.process.run([launcher, 'link', '--start']).catch(() => undefined)
  return ended?.exitCode === 0
}

async function keepReporting($: EngineInterface, sender: Sender): Promise<never> {
  for (;;) {
    await nextChange()
    // Results that did not arrive are kept for the next report.
    await report($, sender).catch(() => {})
    await $.clock.sleep(GATHER_MS)
  }
}

async function report($: EngineInterface, sender: Sender): Promise<void> {
  const live = session.isWatched ? await liveFacts($) : undefined
  if (!socket) return
  const content: Report = { ...sender, facts: { ...facts, live }, results: [...results] }
  await post($, socket, '/mod/report', content, REPORT_MS)
  results.splice(0, content.results.length)
}

async function liveFacts($: EngineInterface): Promise<Facts['live']> {
  const [model, { context, cost }] = await Promise.all([$.session.model(), $.session.usage()])
  const { tokens: contextTokens, window: contextWindow } = context
  return { streaming: session.streaming, model, contextTokens, contextWindow, costUsd: cost?.usd }
}

async function post($: EngineInterface, at: string, path: string, content: object, timeoutMs: number): Promise<string> {
  const init = { method: 'POST', body: JSON.stringify(content), socketPath: at, timeoutMs }
  const { ok, text } = await $.http.fetch(`http://link${path}`, init)
  if (!ok) throw new Error('The link refused the call')
  return text
}
