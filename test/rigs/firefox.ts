// The system's Firefox, headless, with a profile of its own and no way off loopback.
import { createServer } from 'node:net'
import { join } from 'node:path'
import { type Browser, launch, type Page } from 'puppeteer-core'
import type { Autopush } from './autopush.ts'
import { listen } from './listen.ts'
import type { NotificationDaemon } from './notification-daemon.ts'
import { program } from './programs.ts'
import { createSandbox } from './sandbox.ts'

export type FirefoxOptions = {
  push?: Autopush
  daemon?: NotificationDaemon
  preferences?: Record<string, unknown>
}

export type Firefox = {
  readonly browser: Browser
  open(url: string): Promise<Page>
  /** Quits and comes back with the same profile and no page open, after `whileShut` if that is given. */
  restart(whileShut?: () => Promise<unknown>): Promise<void>
  stop(): Promise<void>
}

/** Firefox never proxies loopback, so a proxy that hangs up stops all other traffic, and its name look-ups. */
function offline(proxyPort: number): Record<string, unknown> {
  return {
    'network.proxy.type': 1,
    'network.proxy.http': '127.0.0.1',
    'network.proxy.http_port': proxyPort,
    'network.proxy.ssl': '127.0.0.1',
    'network.proxy.ssl_port': proxyPort,
    'network.proxy.failover_direct': false,
    'network.proxy.allow_bypass': false,
    'network.dns.forceResolve': '127.0.0.1',
    'network.trr.mode': 5,
    'network.captive-portal-service.enabled': false,
    'network.connectivity-service.enabled': false,
  }
}

export async function startFirefox({ push, daemon, preferences }: FirefoxOptions = {}): Promise<Firefox> {
  const sandbox = await createSandbox()
  const proxy = await listen(createServer((socket) => socket.destroy()))
  const boot = (): Promise<Browser> =>
    launch({
      browser: 'firefox',
      executablePath: program('firefox'),
      userDataDir: join(sandbox.dir, 'profile'),
      env: { ...sandbox.env, ...daemon?.env },
      defaultViewport: { width: 390, height: 844 },
      extraPrefsFirefox: {
        ...offline(proxy.port),
        'permissions.default.desktop-notification': 1,
        'alerts.useSystemBackend': Boolean(daemon),
        // Past the default of 3, showNotification() hangs until one is closed.
        'dom.webnotifications.requireinteraction.count': 1000,
        ...push?.preferences,
        ...preferences,
      },
    })

  let browser = await boot()
  return {
    get browser() {
      return browser
    },
    async open(url) {
      const page = await browser.newPage()
      await page.goto(url)
      return page
    },
    async restart(whileShut) {
      await browser.close()
      await whileShut?.()
      browser = await boot()
    },
    async stop() {
      await browser.close()
      await Promise.all([proxy.stop(), sandbox.stop()])
    },
  }
}
