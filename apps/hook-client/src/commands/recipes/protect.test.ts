import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, expect, test, vi } from 'vitest'
import { whyProtected } from './protect.ts'

const home = mkdtempSync(join(tmpdir(), 'nodbell-protect-'))
const root = join(home, 'generated/shop')
mkdirSync(join(root, '.git'), { recursive: true })
symlinkSync('.env', join(root, 'notes.txt'))
symlinkSync('.git', join(root, 'data'))
symlinkSync('plain.txt', join(root, '.env.test'))
vi.stubEnv('HOME', home)
afterAll(() => rmSync(home, { recursive: true }))

const globs = ['*.sql', '!seed.sql', 'generated/', './docs/api/**', '~/.bashrc']
const why = (path: string) => whyProtected(path, root, root, globs)

test.each([
  ['.env app/.env.local .ENV src/../.env notes.txt .env.test ../other/.env prod.env .env-local .dev.vars', 'secrets'],
  ['package-lock.json app/pnpm-lock.yaml yarn.lock Cargo.lock bun.lockb go.sum go.work.sum pylock.toml', 'lock file'],
  ['.git .git/config vendor/lib/.git/HEAD data/hooks/pre-commit', "git's own"],
  ['db/one.sql src/generated/a.ts docs/api/a/b.md ../../.bashrc', 'the user has protected'],
])('%s are protected', (paths, reason) => {
  for (const path of paths.split(' ')) expect(why(path), path).toContain(reason)
})

test.each(
  '.env.example .env.d.ts .env.local.example example.env .env.md .github/workflows/ci.yml .gitignore src/environment.ts src/lock.ts clock.json seed.sql docs/a.md .bashrc .'.split(
    ' ',
  ),
)('%s may be edited', (path) => expect(why(path)).toBeUndefined())
