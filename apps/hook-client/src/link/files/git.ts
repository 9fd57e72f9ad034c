// Runs git on a project without the repository's own configuration, which an agent or a download may have written, and
// which can name programs in many places. Git is given a private folder in place of `.git`, with a copy of the index,
// and borrows only the objects. So there are no hooks, filters, drivers or remotes, and nothing in the project is written.
import { execFile } from 'node:child_process'
import { createWriteStream } from 'node:fs'
import { mkdir, mkdtemp, readdir, rm, utimes, writeFile } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { limits, MiB } from '#protocol'
import { readPairing } from '../../machine/pairing-file.ts'
import { realPath } from '../../system/files.ts'
import { withRegularFile } from '../../system/regular-file.ts'
import { repositoryOf } from '../../system/repository.ts'
import type { Environment } from '../environment.ts'
import { Refusal } from '../instructions/handlers.ts'
import { scratchFolder } from '../leftovers.ts'
import { placeOf } from '../place.ts'

export interface Output {
  text: string
  /** Git's output was longer than the limit, and was cut. */
  isCut: boolean
}

export interface Repository {
  top: string
  /** The project, which may be a folder below the top. */
  root: string
  /** What uncommitted changes are measured against: the last commit, or nothing before the first. */
  base: string
  git(args: string[], mostBytes?: number): Promise<Output>
}

const OUTPUT_BYTES = 4 * MiB

/**
 * The settings that are copied from the repository, because they decide which files count as changed. None can name a
 * program.
 */
const HARMLESS = '^core\\.(autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode|excludesfile)$'

/** `okay` is a further exit code that counts as success. Throws `too_large` if the signal aborts it. */
function run(
  args: string[],
  env: Environment,
  signal: AbortSignal,
  maxBuffer = OUTPUT_BYTES,
  okay = 0,
): Promise<Output> {
  const { PATH, HOME, XDG_CONFIG_HOME } = process.env
  // It does not start in the project, where a relative folder on the PATH would find the project's own `git`.
  const options = { cwd: '/', env: { PATH, HOME, XDG_CONFIG_HOME, ...env }, signal, maxBuffer }
  return new Promise((resolve, reject) => {
    execFile('git', args, { ...options, killSignal: 'SIGKILL' }, (error, text) => {
      const isCut = error?.code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER'
      if (!error || isCut || error.code === okay) resolve({ text, isCut })
      else reject(signal.aborted ? new Refusal('too_large') : error)
    })
  })
}

/** Throws `no_git` unless git is installed and the project is inside a repository. */
export async function withRepository<T>(
  project: string,
  signal: AbortSignal,
  use: (repository: Repository) => Promise<T>,
): Promise<T> {
  const root = realPath(project)
  const top = repositoryOf(root)
  if (!top) throw new Refusal('no_git')
  // These two only read, and git still refuses here a repository that belongs to another user.
  const look = (...args: string[]): Promise<Output> => run(['-C', top, ...args], {}, signal, OUTPUT_BYTES, 1)
  const [found, settings] = await Promise.all([
    look('rev-parse', '--absolute-git-dir', '--git-common-dir', '--show-object-format', '--verify', '--quiet', 'HEAD'),
    look('config', '--null', '--get-regexp', HARMLESS),
  ]).catch((error) => Promise.reject(error instanceof Refusal ? error : new Refusal('no_git')))
  const [own = '', common = '', format, head] = found.text.split('\n')

  const scratch = scratchFolder(placeOf(readPairing()?.id))
  await mkdir(scratch, { recursive: true, mode: 0o700 })
  const stage = await mkdtemp(join(scratch, 'git-'))
  try {
    await furnish(stage, own, resolve(top, common), format === 'sha256')
    const env = {
      GIT_DIR: stage,
      GIT_WORK_TREE: top,
      GIT_OBJECT_DIRECTORY: resolve(top, common, 'objects'),
      GIT_CONFIG_GLOBAL: '/dev/null',
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_LITERAL_PATHSPECS: '1',
    }
    const taken = settings.text
      .split('\0')
      .filter(Boolean)
      .map((setting) => setting.replace('\n', '='))
    const options = [...taken, `core.bigFileThreshold=${limits.comparedFileBytes}`].flatMap((setting) => [
      '-c',
      setting,
    ])
    const git: Repository['git'] = (args, mostBytes) => run(['-C', top, ...options, ...args], env, signal, mostBytes)
    const base = head || (await git(['hash-object', '-t', 'tree', '/dev/null'])).text.trim()
    return await use({ top, root, base, git })
  } finally {
    await rm(stage, { recursive: true, force: true })
  }
}

async function furnish(stage: string, own: string, common: string, isSha256: boolean): Promise<void> {
  const config = isSha256 ? '[core]\nrepositoryFormatVersion = 1\n[extensions]\nobjectFormat = sha256\n' : ''
  const indexes = (await readdir(own)).filter((name) => /^(index|sharedindex\.\w+)$/.test(name))
  await Promise.all([mkdir(join(stage, 'refs')), mkdir(join(stage, 'info'))])
  await Promise.all([
    writeFile(join(stage, 'HEAD'), 'ref: refs/heads/none\n'),
    writeFile(join(stage, 'config'), config),
    copy(join(common, 'info/exclude'), join(stage, 'info/exclude')),
    ...indexes.map((name) => copy(join(own, name), join(stage, name))),
  ])
}

/** The copy keeps the index's modification time, which git uses to tell which files may have changed as it was written. */
function copy(from: string, to: string): Promise<void> {
  return withRegularFile(from, async (file) => {
    const seconds = Math.floor((await file.stat()).mtimeMs / 1000)
    await pipeline(file.createReadStream(), createWriteStream(to))
    await utimes(to, seconds, seconds)
  })
}
