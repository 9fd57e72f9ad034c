import { playLink } from '../../test/app/link.ts'
import { send } from '../../test/rigs/members.ts'
import { amount, under } from '../measure/figures.ts'
import { interleave } from '../measure/statistics.ts'
import type { Row } from '../row.ts'
import { enrol, openAccount } from '../stage/accounts.ts'
import { openPhone, slowTab, timeToShow } from '../stage/phone.ts'
import { startSite } from '../stage/site.ts'

const [CONVERSATIONS, EVENTS] = [200, 50_000]
const MACHINES = 4

/** Runs in a page. Stores earlier copies of each event, and has the app summarize its conversations anew. */
async function multiplyHistory(total: number): Promise<void> {
  const result = <T>(request: IDBRequest<T>): Promise<T> =>
    new Promise((resolve) => request.addEventListener('success', () => resolve(request.result)))
  const database = await result(indexedDB.open('nodbell'))
  const transaction = database.transaction(['events', 'values'], 'readwrite')
  const events = transaction.objectStore('events')
  const originals = await result(events.getAll())
  for (let count = originals.length; count < total; count++) {
    const { id, createdAt, preview, ...rest } = originals[count % originals.length]
    events.put({
      ...rest,
      id: id + count,
      createdAt: createdAt - count,
      preview: { ...preview, at: preview.at - count },
    })
  }
  transaction.objectStore('values').put(true, 'lacksSummaries')
  await new Promise((resolve) => transaction.addEventListener('complete', resolve))
}

export const row: Row = {
  title: `opening Home with ${CONVERSATIONS} conversations and ${EVENTS} stored events, 4× slower CPU`,
  needs: ['postgres', 'chromium'],
  async *run(stage) {
    const site = await startSite(stage)
    const { origin } = site.relay
    const { phone } = await openAccount(site, { devices: 1 })
    const { browser, app } = await openPhone(stage, origin, phone)
    const context = { project: 'shop', agent: 'Claude Code' }
    for (let first = 0; first < MACHINES; first++) {
      const machine = await enrol(phone, 'machine')
      const link = await stage.own(playLink(machine))
      for (let index = first; index < CONVERSATIONS; index += MACHINES) {
        const conversation = `Task ${index}`
        const body = { subject: { kind: 'working', prompt: `${conversation}: ${'and so on, '.repeat(30)}` } } as const
        await send(machine, { request: false, urgency: 'none', conversation, context, body })
        await link.converse(conversation, { line: 'All of the tests pass.' })
      }
    }
    await app.page.locator('[data-count="idle"]').getByText(`${CONVERSATIONS}`).waitFor()
    await app.page.evaluate(multiplyHistory, EVENTS)
    await app.page.reload()
    await app.page.getByRole('listitem').first().waitFor()
    await app.page.close()

    async function open(): Promise<number> {
      await browser.stopWorkers()
      const page = await slowTab(browser)
      const ms = await timeToShow(page, origin, '.panes', [`Idle${CONVERSATIONS}`, 'All of the tests pass.'])
      await page.close()
      return ms
    }
    yield amount(
      'from a closed app to the counts and the list',
      (await interleave({ rounds: 8 }, { open })).open,
      'ms',
      under(300),
    )
  },
}
