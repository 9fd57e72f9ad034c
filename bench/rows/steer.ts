import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Page } from 'playwright-core'
import { isAlive } from '../../apps/hook-client/src/system/processes.ts'
import { bash } from '../../test/rigs/model.ts'
import { until } from '../../test/rigs/until.ts'
import { amount, under } from '../measure/figures.ts'
import { repeat } from '../measure/statistics.ts'
import type { Row } from '../row.ts'
import { openAccount } from '../stage/accounts.ts'
import { openPhone } from '../stage/phone.ts'
import { startSite } from '../stage/site.ts'
import { openSteered, type Steered } from '../stage/steered.ts'

const WORDS = 100
const STOPS = 8

/** The model writes without a pause, as a real one does, so a word meets the link's gathering at any point of it. */
async function timeWords({ model, instruct, status }: Steered, page: Page): Promise<number[]> {
  // The browser and this process read the same clock.
  await page.evaluate(`window.shownAt = {}
    new MutationObserver(() => {
      const words = document.querySelector('[data-kind=streaming]')?.textContent.match(/word\\d+x/g) ?? []
      requestAnimationFrame(() => setTimeout(() => { for (const word of words) shownAt[word] ??= Date.now() }))
    }).observe(document, { childList: true, subtree: true, characterData: true })`)
  const writtenAt: number[] = []
  const seen = until('the last word to show', async () => {
    const shownAt = writtenAt.length === WORDS && (await page.evaluate<Record<string, number>>('shownAt'))
    return shownAt && `word${WORDS - 1}x` in shownAt && shownAt
  })
  async function* write(): AsyncIterable<string> {
    for (let index = 0; index < WORDS; index++) {
      await sleep(37)
      writtenAt.push(Date.now())
      yield `word${index}x `
    }
    await seen.catch(() => {})
  }
  await instruct({ kind: 'say', text: model.script(write) })
  const shown = await seen
  await status('idle')
  return writtenAt.map((at, index) => (shown[`word${index}x`] as number) - at)
}

async function timeStop({ model, desk, instruct, status }: Steered, page: Page): Promise<number> {
  const file = join(desk.project, 'pid')
  await instruct({ kind: 'say', text: model.script(bash('echo $$ > pid.new; mv pid.new pid; exec sleep 100')) })
  const pid = await until('the command', () => existsSync(file) && Number(readFileSync(file, 'utf8')))
  rmSync(file)
  const stop = page.getByRole('button', { name: 'Stop', exact: true })
  await stop.click({ trial: true })
  const tappedAt = await stop.evaluate((button: HTMLElement) => {
    button.click()
    return Date.now()
  })
  await until('the command to be dead', () => !isAlive(pid))
  const ms = Date.now() - tappedAt
  await status('idle')
  await stop.waitFor({ state: 'detached' })
  return ms
}

export const row: Row = {
  title: 'watching and stopping the real agent, in the app',
  needs: ['postgres', 'tmux', 'chromium'],
  async *run(stage) {
    const site = await startSite(stage)
    const { phone } = await openAccount(site, { devices: 1 })
    const { app } = await openPhone(stage, site.relay.origin, phone)
    const agent = await openSteered(stage, phone)
    await agent.instruct({ kind: 'say', text: agent.model.script('Ready to be watched.') })
    await app.page.getByRole('link', { name: 'Do task 1.' }).click()
    await app.page.getByRole('textbox', { name: 'Message' }).waitFor()
    await app.page.getByText('% context').waitFor()

    yield amount("from the model's word to the screen", await timeWords(agent, app.page), 'ms', under(300))
    yield amount(
      'from Stop to the command being dead',
      await repeat(STOPS, () => timeStop(agent, app.page)),
      'ms',
      under(500),
    )
  },
}
