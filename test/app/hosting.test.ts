import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { createAdaptorServer } from '@hono/node-server'
import { serveStatic } from '@hono/node-server/serve-static'
import { Hono } from 'hono'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import stored from '../fixtures/app-v1.json'
import { appIn, openInvite } from '../rigs/app.ts'
import { startChromium } from '../rigs/chromium.ts'
import { freePort, listen } from '../rigs/listen.ts'
import { send } from '../rigs/members.ts'
import { missing } from '../rigs/programs.ts'
import { startRelay } from '../rigs/relay.ts'
import { createSandbox } from '../rigs/sandbox.ts'
import { deliver, pair } from './account.ts'
import { bodies } from './bodies.ts'
import { restore } from './stored.ts'

describe.skipIf(missing('chromium'))('the app in a folder of another host', () => {
  let sandbox, host, relay, browser, app, page, machine
  beforeAll(async () => {
    sandbox = await createSandbox()
    host = await listen(createAdaptorServer(new Hono().use(serveStatic({ root: sandbox.dir }))))
    const port = await freePort()
    const env = { NODBELL_WEB_ORIGIN: host.origin, NODBELL_PUBLIC_URL: `http://localhost:${port}` }
    ;[relay, browser] = await Promise.all([startRelay({ port, env }), startChromium({ permissions: [] })])
    expect(await relay.command(['export-web', join(sandbox.dir, 'bell')])).toMatchObject({ code: 0 })
    app = await openInvite(browser, `${host.origin}/bell`, relay.invite)
    page = app.page
    machine = await pair(relay.origin, 'devbox', app.addMachine)
    await app.installed()
  })
  afterAll(() => Promise.all([browser, relay, host, sandbox].map((part) => part?.stop())))

  async function edit(file, from, to) {
    const path = join(sandbox.dir, 'bell', file)
    await writeFile(path, (await readFile(path, 'utf8')).replace(from, to))
  }

  test('says that the relay cannot change it, and that notifications are blocked', async () => {
    await app.go('#/settings')
    await page.getByText('This app is served apart from the relay').waitFor()
    await app.button('Turn on notifications').click()
    await page.getByText('Notifications are blocked').waitFor()
  })

  test('updates itself, and keeps its keys and a half-typed answer', async () => {
    const event = await send(machine, { body: bodies.command })
    await app.go()
    await app.press('npm run migrate', 'Deny with a reason…')
    await page.getByLabel('Reason').fill('First the do')
    await edit('index.html', '<body>', '<body data-release="next">')
    await edit('sw.js', /version:.\w{16}./, 'version:"next"')
    await page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    await app.button('Update').click()
    await page.locator('[data-release="next"]').getByLabel('Reason').waitFor()
    await app.tap('Deny')
    expect(await deliver(machine, event)).toEqual({ kind: 'deny', reason: 'First the do' })
  })

  test('speaks Japanese when that is chosen, errors included', async () => {
    await app.go('#/settings')
    await page.getByLabel('Language').selectOption('日本語')
    await page.locator('html[lang="ja"]').waitFor()
    await app.go('#/add-machine')
    await page.getByLabel('ペアリングコード').fill('abc')
    await app.button('続ける').click()
    expect(await page.getByRole('alert').innerText()).toMatch(/コード/)
  })

  test('a key that cannot be read is left as it is, and works again afterwards', async () => {
    const locked = await browser.context.newPage()
    await locked.addInitScript(`const get = IDBObjectStore.prototype.get
      IDBObjectStore.prototype.get = function (key) { return get.call(this, key === 'signer' ? 'nothing' : key) }`)
    await locked.goto(`${host.origin}/bell/`)
    await locked.getByText('鍵はそのまま残してあります').waitFor()
    const event = await send(machine, { body: bodies.confirm })
    await appIn(await browser.open(`${host.origin}/bell/`)).press('Deploy 4.2.0', 'はい')
    expect(await deliver(machine, event)).toEqual({ kind: 'allow' })
  })

  test('storage of the first format opens whole: keys, members, history, settings and a draft', async () => {
    // The relay's own address is another origin, where this browser has stored nothing yet.
    const old = appIn(await browser.open(`${relay.origin}/healthz`))
    await restore(old.page, stored)
    await old.page.route('**/api/**', (route) => route.abort())
    await old.page.goto(relay.origin)
    await old.page.getByRole('navigation').getByRole('link').click()
    await old.page.getByRole('button', { name: /^Allowed .* on Phone$/ }).click()
    await old.card('Apply the new orders migration').getByText('Allowed on Phone').waitFor()
    await expect.poll(() => old.page.getByLabel('Reply').inputValue()).toBe('Now the docs')
    await old.go('#/settings')
    for (const name of ['Hide details', 'Mute devbox'])
      await old.page.getByRole('switch', { name, checked: true }).waitFor()
  })

  test('a page that is not secure explains HTTPS', async () => {
    const plain = await browser.context.newPage()
    await plain.addInitScript('Object.defineProperty(globalThis, "isSecureContext", { value: false })')
    await plain.goto(`${host.origin}/bell/`)
    expect(await plain.getByRole('heading').innerText()).toBe('nodbell needs HTTPS')
  })
})
