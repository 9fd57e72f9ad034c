import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { repository } from '../rigs/programs.ts'

const folder = join(repository, 'dist/web')
const textOf = (file) => readFileSync(join(folder, file), 'utf8')

/** The file, and all that it imports statically. */
const withImports = (file) => [
  file,
  ...[...textOf(file).matchAll(/(?:from|import)\s*"\.\/([^"]+)"/g)].flatMap(([, name]) =>
    withImports(`assets/${name}`),
  ),
]

test('the first load, with the first run, is under 60 KB gzipped', () => {
  const linked = textOf('index.html').match(/assets\/[^"]+/g)
  const firstRun = readdirSync(join(folder, 'assets')).find((name) => /^first-run.*\.js$/.test(name))
  const files = new Set(['index.html', 'icon.svg', ...[...linked, `assets/${firstRun}`].flatMap(withImports)])
  const bytes = [...files].reduce((sum, file) => sum + gzipSync(textOf(file), { level: 9 }).length, 0)
  expect(bytes).toBeGreaterThan(20_000)
  expect(bytes).toBeLessThan(60_000)
})
