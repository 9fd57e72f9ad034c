import { sendReceipt } from '#protocol'
import { commandBody, send } from '../../test/rigs/members.ts'
import { amount, under } from '../measure/figures.ts'
import { repeat } from '../measure/statistics.ts'
import type { Row } from '../row.ts'
import { enrol, openAccount } from '../stage/accounts.ts'
import { startLink } from '../stage/link.ts'
import { openPhone, slowTab, timeToShow } from '../stage/phone.ts'
import { startSite } from '../stage/site.ts'

export const row: Row = {
  title: "from a notification's link to the whole card, with the app closed (4× slower CPU, 150 ms round trips)",
  needs: ['postgres', 'chromium'],
  async *run(stage) {
    const site = await startSite(stage)
    const { phone } = await openAccount(site, { devices: 1 })
    const machine = await enrol(phone, 'machine')
    const origin = `http://localhost:${(await stage.own(startLink(site.relay.port, { roundTripMs: 150 }))).port}`
    const { browser, app } = await openPhone(stage, origin, phone)
    await app.page.close()

    // The worst case: the worker has stopped, and has fetched nothing ahead.
    const times = await repeat(12, async (round) => {
      const command = `npm run deploy -- --round ${round}`
      const { id } = (await send(machine, { body: commandBody(command) })).draft
      await browser.stopWorkers()
      const page = await slowTab(browser)
      const ms = await timeToShow(page, `${origin}/#/event/${id}`, 'article:has(button)', 'Allow')
      await page.getByText(command).first().waitFor()
      await page.close()
      await sendReceipt(machine, id, { state: 'withdrawn', reason: 'terminal' })
      return ms
    })
    yield amount('until the command and Allow are shown', times.slice(1), 'ms', under(500))
  },
}
