import { commandBody, send } from '../../test/rigs/members.ts'
import { amount, type Figure } from '../measure/figures.ts'
import { interleave, time } from '../measure/statistics.ts'
import type { Row } from '../row.ts'
import type { Member } from '../stage/accounts.ts'
import { openPhone, timeToShow } from '../stage/phone.ts'
import { startSite } from '../stage/site.ts'
import type { Stage } from '../stage/stage.ts'
import { growth, type Timings } from './growth.ts'
import { accountOf, addHistory, type Size, sizes, textOf } from './sizes.ts'

async function screensAt(stage: Stage, size: Size): Promise<{ catchUp: Figure; visit(): Promise<Timings> }> {
  const site = await startSite(stage)
  const { origin } = site.relay
  const account = await accountOf(site, size)
  const { browser, app } = await openPhone(stage, origin, account.phone)
  await app.page.close()
  await addHistory(site, account, size)
  const machine = account.machines[0] as Member
  const request = await send(machine)
  const long = await send(machine, { request: false, urgency: 'normal', body: commandBody(textOf(size)) })

  const page = await browser.open(origin)
  const isLastPage = async (response: { url(): string; json(): Promise<{ events: unknown[] }> }): Promise<boolean> =>
    response.url().endsWith('/history') && (await response.json()).events.length < 50
  const catchUpMs = await time(() => page.waitForResponse(isLastPage, { timeout: 600_000 }))
  await page.close()

  const screens: Record<string, [route: string, selector: string, text: string]> = {
    home: ['', 'article', 'npm test'],
    card: [`event/${request.draft.id}`, 'article', 'npm test'],
    'card, whole body': [`event/${long.draft.id}`, 'article .lines', 'All of the tests pass.'],
    conversation: [`conversation/${machine.self.id}.${request.preview.thread}`, 'article', 'npm test'],
    messages: ['messages', 'h1', 'Messages'],
    members: ['members', 'li', 'machine'],
    'add a machine': ['add-machine', 'label', 'Pairing code'],
    settings: ['settings', 'main', 'Quiet'],
    'why it did not ring': ['push', 'main', 'Devices'],
  }
  return {
    catchUp: amount(`fetching and verifying ${size.events} events`, [catchUpMs / size.events], 'ms each'),
    async visit() {
      const timings: Timings = new Map()
      for (const [name, [route, selector, text]] of Object.entries(screens)) {
        const tab = await browser.context.newPage()
        timings.set(name, await timeToShow(tab, `${origin}/#/${route}`, selector, [text]))
        await tab.close()
      }
      const tab = await browser.open(`${origin}/#/search`)
      await tab.getByRole('searchbox').fill('task number 3 done')
      timings.set('search, whole history', await time(() => tab.getByRole('listitem').first().waitFor()))
      await tab.close()
      return timings
    },
  }
}

export const row: Row = {
  title: 'every screen from a closed app, large against small',
  needs: ['postgres', 'chromium'],
  async *run(stage) {
    const [small, large] = [await screensAt(stage, sizes.small), await screensAt(stage, sizes.large)]
    yield* [small.catchUp, large.catchUp]
    yield* growth(await interleave({ rounds: 3 }, { small: small.visit, large: large.visit }), /whole/)
  },
}
