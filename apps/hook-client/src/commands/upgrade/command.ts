import { spawnSync } from 'node:child_process'
import { existsSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { version } from '../../../../../package.json'
import { list, readText, replaceFile } from '../../system/files.ts'
import { Problem, UsageProblem } from '../../system/problem.ts'
import { isSingleExecutable } from '../../system/self.ts'
import { say } from '../../system/terminal.ts'
import { isAtLeast } from '../../system/versions.ts'
import { defineCommand } from '../cli/command.ts'
import { originalClient } from '../install/launcher.ts'
import { fetchFile, fetchFromRelease } from './release.ts'
import { words } from './words.ts'

export const command = defineCommand({
  operands: '[SOURCE]',
  most: 1,
  summary: words.summary,
  details: words.details,
  options: {},
  async run(_, [typed]) {
    const client = originalClient()
    const clone = cloneOf(client)
    if (clone) {
      if (typed) throw new UsageProblem(words.isClone(clone))
      say(words.upgrading(clone))
      runOrThrow(['git', 'pull', '--ff-only'], clone)
      runOrThrow(['npm', 'run', '-s', 'build'], clone)
    } else await replaceClient(client, typed)
    say(words.upgraded(version, versionOf(client)))
    return spawnSync(...startOf(client, 'install', '--refresh'), { stdio: 'inherit' }).status ?? 1
  },
})

/** The git checkout in which this client was built, if it is still there. */
function cloneOf(client: string): string | undefined {
  const root = /^(.*)\/dist\/nodbell\.cjs$/.exec(client)?.[1]
  return root && ['.git', 'apps/hook-client'].every((path) => existsSync(join(root, path))) ? root : undefined
}

async function replaceClient(client: string, typed: string | undefined): Promise<void> {
  // install.sh and the npm package leave this note too.
  const note = join(dirname(client), '.nodbell-source')
  const source = typed ? (URL.canParse(typed) ? typed : resolve(typed)) : readText(note)?.trim()
  if (!source) throw new UsageProblem(words.unknownSource)
  say(words.upgrading(source))

  const prefix = /^(.*)\/lib\/node_modules\/nodbell\/dist\/nodbell\.cjs$/.exec(client)?.[1]
  if (prefix) await inScratch(tmpdir(), (scratch) => reinstallPackage(prefix, source, scratch))
  else if (client.includes('/node_modules/')) throw new Problem(words.otherManager(client))
  else await inScratch(dirname(client), (scratch) => replaceOneFile(client, source, scratch, !!typed))
  replaceFile(note, `${source}\n`, { mode: 0o644 })
}

/** The new file is checked and tried beside the old one, and then takes its place in one step. */
async function replaceOneFile(client: string, source: string, scratch: string, mayBeOlder: boolean): Promise<void> {
  const name = isSingleExecutable() ? new RegExp(`^nodbell-${process.platform}-${process.arch}$`) : /^nodbell\.cjs$/
  const draft = join(scratch, 'nodbell.cjs')
  replaceFile(draft, await fetchFromRelease(source, name), { mode: 0o755, durable: true })
  const found = versionOf(draft)
  if (!mayBeOlder && !isAtLeast(found, version)) throw new Problem(words.older(found, version, source))
  renameSync(draft, client)
}

/** All that can fail on the network is done before npm touches the installed package. */
async function reinstallPackage(prefix: string, source: string, scratch: string): Promise<void> {
  if (source.startsWith('git+')) runOrThrow(['npm', 'pack', '--allow-git=root', '--loglevel=error', source], scratch)
  else {
    const tarball = source.endsWith('.tgz') ? fetchFile(source) : fetchFromRelease(source, /^nodbell-.*\.tgz$/)
    writeFileSync(join(scratch, 'nodbell.tgz'), await tarball)
  }
  const tarball = join(scratch, list(scratch)[0] ?? '')
  runOrThrow(
    ['npm', 'install', '--global', '--ignore-scripts', '--loglevel=error', '--prefix', prefix, tarball],
    scratch,
  )
}

async function inScratch(parent: string, work: (scratch: string) => Promise<void>): Promise<void> {
  const scratch = mkdtempSync(join(parent, '.nodbell-'))
  await work(scratch).finally(() => rmSync(scratch, { recursive: true, force: true }))
}

function startOf(client: string, ...args: string[]): [program: string, args: string[]] {
  return isSingleExecutable() ? [client, args] : [process.execPath, [client, ...args]]
}

function versionOf(client: string): string {
  const printed = spawnSync(...startOf(client, '--version'), { encoding: 'utf8' }).stdout?.trim() ?? ''
  if (!/^\d+\.\d+\.\d+\S*$/.test(printed)) throw new Problem(words.doesNotStart)
  return printed
}

function runOrThrow([program = '', ...args]: string[], cwd: string): void {
  const { status, error } = spawnSync(program, args, { cwd, stdio: 'inherit' })
  if (status !== 0) throw new Problem(words.stepFailed(`${program} ${args[0]}`, error?.message ?? `exit ${status}`))
}
