import axe from 'axe-core'
import type { Page } from 'playwright-core'

/** What axe finds on the page that it rates serious or critical, and any sideways scrolling. */
export async function seriousFindings(page: Page): Promise<string[]> {
  if (!(await page.evaluate('!!globalThis.axe'))) await page.evaluate(axe.source)
  const { violations } = await page.evaluate<axe.AxeResults>("axe.run({ resultTypes: ['violations'], preload: false })")
  const overflows = await page.evaluate('document.documentElement.scrollWidth > document.documentElement.clientWidth')
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))
    .concat(overflows ? ['scrolls sideways'] : [])
}
