import { gzipSync } from 'node:zlib'
import { openInvite } from '../../test/rigs/app.ts'
import { startChromium } from '../../test/rigs/chromium.ts'
import { amount, under } from '../measure/figures.ts'
import { sum } from '../measure/statistics.ts'
import type { Row } from '../row.ts'
import { startEmbeddedSite } from '../stage/site.ts'

async function gzippedKb(urls: Iterable<string>): Promise<number> {
  const sizeOf = async (url: string): Promise<number> =>
    gzipSync(await (await fetch(url)).arrayBuffer(), { level: 9 }).length
  return sum(await Promise.all([...urls].map(sizeOf))) / 1000
}

export const row: Row = {
  title: "the app's first load, gzipped",
  needs: ['chromium'],
  async *run(stage) {
    const { relay } = await startEmbeddedSite(stage)
    const browser = await stage.own(startChromium())
    const [byPage, byAll] = [new Set<string>(), new Set([`${relay.origin}/sw.js`])]
    browser.context.on('request', (request) => {
      if (request.url().includes('/api/')) return
      byAll.add(request.url())
      if (!request.serviceWorker()) byPage.add(request.url())
    })
    await (await openInvite(browser, relay.origin, relay.invite)).installed()
    yield amount('all that the page loads, from invite to inbox', [await gzippedKb(byPage)], 'KB', under(60))
    yield amount('with the worker and its offline copy', [await gzippedKb(byAll)], 'KB')
  },
}
