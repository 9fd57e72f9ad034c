// One person's device: the system's Chromium, headless, with a profile of its own and no way off loopback.
import { join } from 'node:path'
import { type BrowserContext, chromium, type Page } from 'playwright-core'
import { writeCameraFrame } from './camera.ts'
import type { NotificationDaemon } from './notification-daemon.ts'
import { program } from './programs.ts'
import { createSandbox } from './sandbox.ts'
import { controlWorkers, type Workers } from './workers.ts'

const screens = {
  phone: { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true },
  'small-phone': { viewport: { width: 320, height: 568 }, isMobile: true, hasTouch: true },
  desktop: { viewport: { width: 1280, height: 800 } },
}

/** How pushes reach the browser: `quickPush()` or `startFcm()`. */
export type PushRoute = { args: string[]; attach(context: BrowserContext, workers: Workers): Promise<void> }

export type ChromiumOptions = {
  /** `phone` unless given. */
  screen?: keyof typeof screens
  locale?: string
  colorScheme?: 'light' | 'dark'
  deviceScaleFactor?: number
  userAgent?: string
  /** Notifications and the camera, unless given. Asking for any other is refused. */
  permissions?: string[]
  /** Without one, subscribing never finishes, as when the push service is unreachable. */
  push?: PushRoute
  /** Where notifications appear, for tests that press their buttons. */
  daemon?: NotificationDaemon
  args?: string[]
}

export type Authenticator = { setVerified(verified: boolean): Promise<void> }

export type Chromium = Omit<Workers, 'deliverPush'> & {
  context: BrowserContext
  open(url: string): Promise<Page>
  /** Holds a QR code in front of the camera, whether or not that is on yet. With no text, takes it away. */
  showQr(text?: string): Promise<void>
  /** Gives this page a fingerprint reader, which recognises the user until told otherwise. */
  addAuthenticator(page: Page): Promise<Authenticator>
  stop(): Promise<void>
}

async function addAuthenticator(page: Page): Promise<Authenticator> {
  const cdp = await page.context().newCDPSession(page)
  await cdp.send('WebAuthn.enable')
  const { authenticatorId } = await cdp.send('WebAuthn.addVirtualAuthenticator', {
    options: {
      protocol: 'ctap2',
      ctap2Version: 'ctap2_1',
      transport: 'internal',
      hasResidentKey: true,
      hasUserVerification: true,
      isUserVerified: true,
      hasPrf: true,
    },
  })
  return {
    setVerified: async (isUserVerified) =>
      void (await cdp.send('WebAuthn.setUserVerified', { authenticatorId, isUserVerified })),
  }
}

export async function startChromium(options: ChromiumOptions = {}): Promise<Chromium> {
  const { screen = 'phone', push, daemon, args = [], ...emulated } = options
  const sandbox = await createSandbox()
  const camera = join(sandbox.dir, 'camera.y4m')
  await writeCameraFrame(camera)

  // Persistent, because any other context is incognito, which has no Push API.
  const context = await chromium.launchPersistentContext(join(sandbox.dir, 'profile'), {
    executablePath: program('chromium'),
    env: { ...sandbox.env, ...daemon?.env },
    locale: 'en-US',
    permissions: ['notifications', 'camera'],
    ...screens[screen],
    ...emulated,
    args: [
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1',
      '--disable-quic',
      '--use-fake-device-for-media-stream',
      `--use-file-for-fake-video-capture=${camera}`,
      ...(push?.args ?? []),
      ...args,
    ],
  })
  // tsx wraps named functions in this helper, also those that are then sent to a page.
  await context.addInitScript('globalThis.__name = (wrapped) => wrapped')
  const workers = await controlWorkers(context)
  await push?.attach(context, workers)

  return {
    ...workers,
    context,
    async open(url) {
      const page = await context.newPage()
      await page.goto(url)
      return page
    },
    showQr: (text) => writeCameraFrame(camera, text),
    addAuthenticator,
    async stop() {
      await context.close()
      await sandbox.stop()
    },
  }
}
