// The built worker and page in Chromium, under the rules that WebKit's source gives for push.
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest'
import { devicesOf, prepareEvent, randomId, SECOND, sealEvent } from '#protocol'
import { commandBody, draftOf, send } from '../rigs/members.ts'
import { missing } from '../rigs/programs.ts'
import { sendReceipt } from '../rigs/sending.ts'
import { startAccount } from './account.ts'

/** WebKit ends a worker whose handler has not settled by then, and shows nothing of what it asked for. */
const WORKER_LIFE_MS = 12 * SECOND

/** Runs in the worker. Resolves to what would be on the screen, and to when the handler showed it and settled. */
async function receive({ data, isDeclarative, fault, lifeMs }) {
  const started = performance.now()
  const { fetch: realFetch } = self
  let shown, work
  registration.showNotification = async (title, { body, tag, navigate, actions = [] }) => {
    shown = { title, body, tag, navigate, buttons: actions.length, afterMs: performance.now() - started }
  }
  navigator.setAppBadge = () => new Promise(() => {})
  if (fault === 'relay') self.fetch = () => new Promise(() => {})
  if (fault === 'storage') {
    indexedDB.open = () => Object.assign(IDBFactory.prototype.open.call(indexedDB, 'other'), { addEventListener() {} })
  }
  const payload = isDeclarative ? { notification: { data } } : { data: { json: () => ({ notification: { data } }) } }
  dispatchEvent(Object.assign(new Event('push'), payload, { waitUntil: (promise) => (work = promise) }))
  const hasSettled = await Promise.race([work.then(() => true), new Promise((end) => setTimeout(end, lifeMs))])
  self.fetch = realFetch
  delete indexedDB.open
  delete registration.showNotification
  return hasSettled && { ...shown, settledMs: performance.now() - started }
}

describe.skipIf(missing('chromium'))("under WebKit's rules", () => {
  let account, app, page, machine
  beforeAll(async () => {
    account = await startAccount()
    ;({ app, machine } = account)
    page = app.page
    await app.installed()
  })
  afterEach(() => expect(account.faults).toEqual([]))
  afterAll(() => account?.stop())

  const worker = () => account.browser.context.serviceWorkers().at(-1)

  /** The relay never hears of the event, so all that the worker knows of it is in the push. */
  async function push(command, { isDeclarative = true, fault = '' } = {}) {
    const roster = await machine.sync()
    const event = await prepareEvent(machine.self, draftOf({ body: commandBody(command) }))
    const { keys, preview } = await sealEvent(machine.self, roster, event)
    const { id } = event.draft
    const key = keys[devicesOf(roster)[0].id]
    const data = { type: 'event', push: randomId(), id, urgency: 'high', reminder: false, key, preview }
    return { id, ...(await worker().evaluate(receive, { data, isDeclarative, fault, lifeMs: WORKER_LIFE_MS })) }
  }

  test('with the relay silent, a declarative push is replaced and its handler ends within a second', async () => {
    const { id, afterMs, settledMs, ...shown } = await push('echo declared', { fault: 'relay' })
    expect(shown).toMatchObject({ body: 'echo declared', tag: id, navigate: `${account.relay.origin}/#/event/${id}` })
    expect(settledMs - afterMs).toBeLessThan(SECOND)
  })

  test('with the relay silent, any other push is shown and its handler ends within 8 seconds', async () => {
    const { body, settledMs } = await push('echo plain', { isDeclarative: false, fault: 'relay' })
    expect(body).toBe('echo plain')
    expect(settledMs).toBeLessThan(8 * SECOND)
  })

  test('with storage hung, a generic text is shown in time, and still leads to the card', async () => {
    const { id, afterMs, settledMs, ...shown } = await push('echo hung', { fault: 'storage' })
    expect(shown).toMatchObject({ title: 'nodbell', body: 'An agent needs you.', tag: id })
    expect(afterMs).toBeGreaterThan(SECOND)
    expect(settledMs - afterMs).toBeLessThan(SECOND)
  })

  test('while a suspended page holds the database, the request is shown without its buttons', async () => {
    await page.evaluate(async () => {
      const opening = indexedDB.open('nodbell')
      await new Promise((opened) => opening.addEventListener('success', opened))
      const store = opening.result.transaction('bodies', 'readwrite').objectStore('bodies')
      const hold = () => self.isReleased || store.count().addEventListener('success', hold)
      hold()
    })
    const shown = await push('echo held')
    await page.evaluate('self.isReleased = true')
    expect(shown).toMatchObject({ body: 'echo held', buttons: 0 })
  })

  test('a tap on a notification that has lost its data opens its card', async () => {
    const { draft } = await send(machine, { body: commandBody('echo tapped') })
    await worker().evaluate((tag) => {
      const notification = { tag, data: null, close() {} }
      const waitUntil = (work) => work.catch(() => {})
      dispatchEvent(Object.assign(new Event('notificationclick'), { notification, action: '', waitUntil }))
    }, draft.id)
    await page.waitForURL(`**/#/event/${draft.id}`)
  })

  test('a closed request is found by its tag, and closed again once its first 30 seconds are over', async () => {
    const [closing, waiting] = [await send(machine), await send(machine)]
    await page.clock.install()
    await page.evaluate(
      (tags) => {
        const shownAt = Date.now()
        Object.assign(self, { tray: tags, tries: 0 })
        const close = (tag) => {
          self.tries++
          if (Date.now() - shownAt > 30_000) self.tray = self.tray.filter((other) => other !== tag)
        }
        ServiceWorkerRegistration.prototype.getNotifications = async () =>
          self.tray.map((tag) => ({ tag, title: 'devbox / shop', data: null, close: () => close(tag) }))
      },
      [closing.draft.id, waiting.draft.id],
    )
    await sendReceipt(machine, closing.draft.id, { state: 'withdrawn', reason: 'terminal' })
    await expect.poll(() => page.evaluate('self.tries')).toBeGreaterThan(0)
    expect(await page.evaluate('self.tray')).toHaveLength(2)
    await expect
      .poll(() => page.clock.runFor(4 * SECOND).then(() => page.evaluate('self.tray')))
      .toEqual([waiting.draft.id])
  })
})
