// Draws the PNG icons from icon.svg. Run it after changing that: npx tsx apps/web/build/icons.ts PATH_OF_CHROMIUM
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { chromium } from 'playwright-core'

const folder = join(import.meta.dirname, '../public')
const svg = await readFile(join(folder, 'icon.svg'), 'utf8')

// The system rounds the corners of a full square itself, and of a badge it uses only the outline.
const square = 'rect { rx: 0 }'
const badge = `rect { display: none } body { mask: url("data:image/svg+xml,${encodeURIComponent(svg)}") luminance center / cover }`
const icons: [file: string, size: number, style: string][] = [
  ['icon-192.png', 192, ''],
  ['icon-512.png', 512, ''],
  ['icon-maskable.png', 512, `${square} g > * { transform: scale(0.85); transform-origin: center }`],
  ['apple-touch-icon.png', 180, square],
  ['badge.png', 96, `${badge} body { scale: 1.35 }`],
]

const browser = await chromium.launch({ executablePath: process.argv[2] })
for (const [file, size, style] of icons) {
  const page = await browser.newPage({ viewport: { width: size, height: size } })
  await page.setContent(`<style>body { margin: 0 } svg { display: block } ${style}</style>${svg}`)
  await page.screenshot({ path: join(folder, file), omitBackground: true })
}
await browser.close()
