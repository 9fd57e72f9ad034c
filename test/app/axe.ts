import axe from 'axe-core'
import type { Page } from 'playwright-core'

/** What axe finds on the page, and any sideways scrolling. */
export async function axeFindings(page: Page): Promise<string[]> {
  if (!(await page.evaluate('!!globalThis.axe'))) await page.evaluate(axe.source)
  const { violations } = await page.evaluate<axe.AxeResults>("axe.run({ resultTypes: ['violations'], preload: false })")
  const overflows = await page.evaluate('document.documentElement.scrollWidth > document.documentElement.clientWidth')
  return violations
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))
    .concat(overflows ? ['scrolls sideways'] : [])
}
