import { api, call, limits, SECOND, type Transport } from '#protocol'
import { read } from '../device/database.ts'
import type { Device } from '../device/device.ts'

const REPORT_EVERY_MS = 10 * SECOND
const signsOfUse = ['pointerdown', 'keydown', 'wheel']

/** Its request outlives the page that is being closed. */
const lastWord: Transport = async ({ url, method, headers, body }) => {
  const response = await fetch(url, { method, headers, body, keepalive: true, redirect: 'manual' })
  return { status: response.status, body: await response.text() }
}

/**
 * Tells the relay while someone is using the app, so that nothing rings for what they can see. A report that is lost
 * means only that a ring comes a little sooner or later.
 */
export function reportUse(device: Device): void {
  let usedAt = -Infinity
  let reportedAt = -Infinity
  let timer: ReturnType<typeof setTimeout> | undefined
  /** Read ahead of time, since a page that is closing can no longer wait for its database. */
  let token: string | undefined
  const remainingMs = (): number => Math.round(Math.max(usedAt + limits.typingMs - performance.now(), 0))

  async function report(): Promise<void> {
    timer = undefined
    reportedAt = performance.now()
    token = await read(device.database, 'session')
    if (remainingMs() === 0) return
    await device.call(api.reportUse, { holdMs: remainingMs() })
    // The app may have been put away while this was on its way.
    if (remainingMs() === 0) release()
  }

  function release(): void {
    call({ ...device.relay, transport: lastWord }, api.reportUse, { holdMs: 0 }, { token }).catch(() => {})
  }

  function onUse(): void {
    usedAt = performance.now()
    timer ??= setTimeout(() => report().catch(() => {}), reportedAt + REPORT_EVERY_MS - usedAt)
  }

  function onLeave(): void {
    if (remainingMs() > 0) release()
    clearTimeout(timer)
    timer = undefined
    usedAt = reportedAt = -Infinity
  }

  for (const type of signsOfUse) addEventListener(type, onUse, { capture: true, passive: true })
  document.addEventListener('visibilitychange', () => document.hidden && onLeave())
  addEventListener('pagehide', onLeave)
}
