import { createServer } from 'node:http'
import { build } from 'rolldown'
import { expect, onTestFinished, test } from 'vitest'
import { expected, vectors } from '../fixtures/protocol-v1.json'
import { startChromium } from '../rigs/chromium.ts'
import { listen } from '../rigs/listen.ts'
import { missing } from '../rigs/programs.ts'
import { openVectors } from './open-vectors.ts'

test('the vectors of version 1 open in Node', async () => {
  expect(await openVectors(vectors)).toEqual(expected)
})

test.skipIf(missing('chromium'))('the vectors of version 1 open in a browser', async () => {
  const { output } = await build({
    input: `${import.meta.dirname}/open-vectors.ts`,
    write: false,
    output: { format: 'iife', name: 'nodbell' },
  })
  const site = await listen(createServer((_, response) => response.end()))
  const browser = await startChromium()
  onTestFinished(() => Promise.all([browser.stop(), site.stop()]))
  const page = await browser.open(site.origin)
  await page.addScriptTag({ content: output[0].code })
  expect(await page.evaluate((given) => globalThis.nodbell.openVectors(given), vectors)).toEqual(expected)
})
