import { gzipSync } from 'node:zlib'
import { expect, onTestFinished, test } from 'vitest'
import { openInvite } from '../rigs/app.ts'
import { startChromium } from '../rigs/chromium.ts'
import { missing } from '../rigs/programs.ts'
import { startRelay } from '../rigs/relay.ts'

test.skipIf(missing('chromium'))('all that the page loads from an invite to Home is under 60 KB gzipped', async () => {
  const [relay, browser] = await Promise.all([startRelay(), startChromium()])
  onTestFinished(() => Promise.all([browser.stop(), relay.stop()]))
  const urls = new Set()
  browser.context.on('request', (request) => {
    if (!request.serviceWorker() && !request.url().includes('/api/')) urls.add(request.url())
  })
  const app = await openInvite(browser, relay.origin, relay.invite)
  await Promise.all([app.installed(), app.button('Turn on notifications').waitFor()])

  const sizeOf = async (url) => gzipSync(await (await fetch(url)).arrayBuffer(), { level: 9 }).length
  const sizes = Object.fromEntries(await Promise.all([...urls].map(async (url) => [url, await sizeOf(url)])))
  const bytes = Object.values(sizes).reduce((sum, size) => sum + size)
  expect(bytes).toBeGreaterThan(20_000)
  expect(bytes, JSON.stringify(sizes, undefined, 1)).toBeLessThan(60_000)
})
