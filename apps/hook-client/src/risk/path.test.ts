import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { pathFlags } from './path.ts'

const base = mkdtempSync(join(tmpdir(), 'nodbell-paths-'))
mkdirSync(join(base, 'shop'))
mkdirSync(join(base, 'other/deep'), { recursive: true })
symlinkSync('shop', join(base, 'alias'))
symlinkSync('../other/deep', join(base, 'shop/out'))
symlinkSync('.env', join(base, 'shop/notes.txt'))
symlinkSync('loop', join(base, 'shop/loop'))
afterAll(() => rmSync(base, { recursive: true }))

test.each([
  ['src/new/file.ts', []],
  ['..dots', []],
  ['.env.example', []],
  ['loop/a', []],
  ['../alias/a.ts', []],
  ['../shop-two/a.ts', ['outside_project']],
  ['out/new.ts', ['outside_project']],
  ['out/../new.ts', ['outside_project']],
  ['missing/../out/new.ts', ['outside_project']],
  ['config/.env.local', ['secrets']],
  ['notes.txt', ['secrets']],
  ['../.ssh/config', ['secrets', 'outside_project']],
])('%s is flagged %j, however the project is reached', (path, flags) => {
  expect(pathFlags(path, join(base, 'shop'))).toEqual(flags)
  expect(pathFlags(`${base}/shop/${path}`, join(base, 'alias'))).toEqual(flags)
})
