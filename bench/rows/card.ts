import { setTimeout as sleep } from 'node:timers/promises'
import type { Timing } from '#protocol'
import { commandBody, send } from '../../test/rigs/members.ts'
import { startPushService } from '../../test/rigs/push-service.ts'
import { quickPush } from '../../test/rigs/quick-push.ts'
import { sendReceipt } from '../../test/rigs/sending.ts'
import { amount, under } from '../measure/figures.ts'
import { interleave } from '../measure/statistics.ts'
import type { Row } from '../row.ts'
import { enrol, openAccount } from '../stage/accounts.ts'
import { startNetwork } from '../stage/network.ts'
import { openPhone, slowTab, timeToShow } from '../stage/phone.ts'
import { startSite } from '../stage/site.ts'

/** From the event to the tap. Nobody is quicker. */
const REACTION_MS = 1000

export const row: Row = {
  title: "from a notification's link to the command and Allow, app closed, 4× slower CPU, 150 ms round trips",
  needs: ['postgres', 'chromium'],
  async *run(stage) {
    const service = await stage.own(startPushService())
    const site = await startSite(stage, { NODBELL_PUSH_HOSTS: service.origin })
    const { phone } = await openAccount(site, { devices: 1 })
    const machine = await enrol(phone, 'machine')
    const origin = `http://localhost:${(await stage.own(startNetwork(site.relay.port, { roundTripMs: 150 }))).port}`
    const { browser, app } = await openPhone(stage, origin, phone, quickPush(service))
    await app.turnOnNotifications()
    await app.page.close()

    async function open(timing: Timing): Promise<number> {
      const command = `npm run deploy -- --tag ${Date.now()}`
      const { id } = (await send(machine, { body: commandBody(command) }, timing)).draft
      if (!timing.holdMs) await sleep(REACTION_MS)
      await browser.stopWorkers()
      const page = await slowTab(browser)
      const ms = await timeToShow(page, `${origin}/#/event/${id}`, 'article', [command, 'Allow'])
      await page.close()
      await sendReceipt(machine, id, { state: 'withdrawn', reason: 'terminal' })
      return ms
    }
    const times = await interleave({ rounds: 8 }, { pushed: () => open({}), unseen: () => open({ holdMs: 60_000 }) })
    yield amount('a second after the push', times.pushed, 'ms', under(400))
    yield amount('when the worker has seen nothing of the event', times.unseen, 'ms')
  },
}
