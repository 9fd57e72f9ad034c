// The release that the upgrade starts from, built from its own commit with its own lock file. That takes a minute or
// two, so the result is kept in node_modules/.cache.
import { execFileSync } from 'node:child_process'
import { cpSync, existsSync, mkdtempSync, renameSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { repository } from '../rigs/programs.ts'

const [VERSION, COMMIT] = ['0.1.0', '2a61cee']
/** What its package holds. */
const SHIPPED = ['package.json', 'dist', 'node_modules/@electric-sql/pglite']

const folder = join(repository, 'node_modules/.cache', `nodbell-${VERSION}`)

export const previous = {
  version: VERSION,
  client: join(folder, 'dist/nodbell.cjs'),
  relay: join(folder, 'dist/nodbell-relay.js'),
}

/** Vitest's global setup. It needs the repository's history, which a shallow clone lacks. */
export function setup(): void {
  if (existsSync(folder)) return
  // Its build fails anywhere below a folder named node_modules.
  const source = mkdtempSync(join(tmpdir(), 'nodbell-source-'))
  const run = (command: string, ...args: string[]): void =>
    void execFileSync(command, args, { cwd: source, stdio: ['ignore', 'inherit', 'inherit'] })
  try {
    run('git', '-C', repository, 'archive', '--output', join(source, 'source.tar'), COMMIT)
    run('tar', '--extract', '--file=source.tar')
    // Its build script begins with `npm ci`.
    run('npm', 'run', '--silent', '--prefix=.', 'build')
    for (const path of SHIPPED) cpSync(join(source, path), join(`${folder}.draft`, path), { recursive: true })
    renameSync(`${folder}.draft`, folder)
  } finally {
    rmSync(source, { recursive: true, force: true })
  }
}
