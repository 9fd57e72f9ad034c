// Chromium's service workers, reached through the DevTools protocol from the blank tab that it starts with.
import type { BrowserContext, Page } from 'playwright-core'
import { until } from './until.ts'

export type ShownNotification = {
  title: string
  body: string
  tag: string
  data: unknown
  actions: { action: string; title: string }[]
}

export type Workers = {
  /** Hands the text to the origin's worker as a push, and starts the worker if it is stopped. */
  deliverPush(origin: string, text: string): Promise<void>
  /** As the browser does when they are idle. */
  stopWorkers(): Promise<void>
  /** The notifications of this page's site. To see them with no page open, use a notification daemon. */
  notifications(page: Page): Promise<ShownNotification[]>
}

function notifications(page: Page): Promise<ShownNotification[]> {
  return page.evaluate(`navigator.serviceWorker.ready
    .then((registration) => registration.getNotifications())
    .then((all) => all.map(({ title, body, tag, data, actions }) =>
      ({ title, body, tag, data, actions: actions.map(({ action, title }) => ({ action, title })) })))`)
}

export async function controlWorkers(context: BrowserContext): Promise<Workers> {
  const cdp = await context.newCDPSession(context.pages()[0] ?? (await context.newPage()))
  const registrationOf = new Map<string, string>()
  cdp.on('ServiceWorker.workerRegistrationUpdated', ({ registrations }) => {
    for (const { scopeURL, registrationId, isDeleted } of registrations) {
      if (!isDeleted) registrationOf.set(new URL(scopeURL).origin, registrationId)
    }
  })
  await cdp.send('ServiceWorker.enable')
  return {
    async deliverPush(origin, data) {
      const registrationId = await until(`a service worker at ${origin}`, () => registrationOf.get(origin))
      await cdp.send('ServiceWorker.deliverPushMessage', { origin, registrationId, data })
    },
    stopWorkers: async () => void (await cdp.send('ServiceWorker.stopAllWorkers')),
    notifications,
  }
}
