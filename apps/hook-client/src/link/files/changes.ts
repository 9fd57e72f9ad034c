// A project's uncommitted changes: staged or not, and new files too.
import { lstat, readlink } from 'node:fs/promises'
import { join } from 'node:path'
import { type ChangedFile, KiB, limits, MiB, type ResultOf } from '#protocol'
import { within } from '../../risk/path.ts'
import { readAt, withRegularFile } from '../../system/regular-file.ts'
import type { ChangeCount } from '../core/conversation.ts'
import { Refusal } from '../instructions/handlers.ts'
import { type Bounds, boundsOf, holdsKey, type Project, withFileWithin } from './bounds.ts'
import { type Output, type Repository, withRepository } from './git.ts'

/** `isUntracked` means that git knows only its name, and `isUncounted` that git failed to count lines. */
type Change = ChangedFile & { isUntracked?: boolean; isUncounted?: boolean }

const DIFF = ['diff', '--no-ext-diff', '--no-textconv', '--no-color', '--no-renames', '--ignore-submodules=dirty']
/** Git takes a file for binary if it has a zero byte this near its start. */
const SNIFFED_BYTES = 8000
/** New files are read to count their lines, until this much has been read. */
const COUNTED_BYTES = 64 * MiB
const COUNTED_AT_ONCE = 8

const isBinary = (start: Buffer): boolean => start.subarray(0, SNIFFED_BYTES).includes(0)

function fieldsOf({ text, isCut }: Output): string[] {
  if (isCut) throw new Refusal('too_large')
  return text.split('\0').slice(0, -1)
}

/** What has changed at or below that path, sorted by path. */
async function changesAt({ git, base, top }: Repository, bounds: Bounds, path: string): Promise<Change[]> {
  const compare = (...formats: string[]) => git([...DIFF, ...formats, '-z', base, '--', path]).then(fieldsOf)
  let isUncounted = false
  const [tracked, untracked] = await Promise.all([
    compare('--raw', '--numstat').catch((error) => {
      // If git cannot read one file, such as a FIFO, it counts the lines of none.
      isUncounted = true
      return error instanceof Refusal ? Promise.reject<string[]>(error) : compare('--raw')
    }),
    git(['ls-files', '--others', '--exclude-standard', '-z', '--', path]).then(fieldsOf),
  ])
  const changes = new Map<string, Change>()
  // First comes a status and a path for each file, and then a line of counts for each.
  for (let index = 0; index < tracked.length; index++) {
    const field = tracked[index] as string
    const [, added, removed, counted = ''] = /^(\d+)\t(\d+)\t(.*)$/s.exec(field) ?? []
    if (field.startsWith(':')) {
      const path = tracked[++index] as string
      changes.set(path, {
        path,
        isUncounted,
        change: field.endsWith('A') ? 'added' : field.endsWith('D') ? 'deleted' : 'modified',
      })
    } else Object.assign(changes.get(counted) ?? {}, { added: Number(added), removed: Number(removed) })
  }
  for (const path of untracked) if (!changes.has(path)) changes.set(path, { path, change: 'added', isUntracked: true })
  return [...changes.values()]
    .map((each) => (bounds(join(top, each.path)) ? each : { path: each.path, change: each.change, withheld: true }))
    .sort((a, b) => (a.path < b.path ? -1 : 1))
}

/** Adds the counts of new files, as far as there is time. Resolves to whether it came to the end. */
async function countNewLines(top: string, changes: Change[], signal: AbortSignal): Promise<boolean> {
  const waiting = changes.filter(({ isUntracked }) => isUntracked)
  let bytes = 0
  async function count(): Promise<void> {
    const buffer = Buffer.allocUnsafe(64 * KiB)
    while (waiting.length > 0 && bytes < COUNTED_BYTES && !signal.aborted) {
      const change = waiting.shift() as Change
      const path = join(top, change.path)
      const found = await lstat(path).catch(() => undefined)
      if (!found?.isFile() || found.size > limits.comparedFileBytes) continue
      await withRegularFile(path, async (file) => {
        let lines = 0
        for (let position = 0; position < found.size; position += buffer.length) {
          const part = await readAt(file, buffer.subarray(0, found.size - position), position)
          if (position === 0 && isBinary(part)) return
          bytes += part.length
          for (let at = part.indexOf(10); at >= 0; at = part.indexOf(10, at + 1)) lines++
          if (position + part.length === found.size && part.at(-1) !== 10) lines++
        }
        Object.assign(change, { added: lines, removed: 0 })
      }).catch(() => {})
    }
  }
  await Promise.all(Array.from({ length: COUNTED_AT_ONCE }, count))
  return waiting.length === 0
}

export function listChanges(conversation: Project, signal: AbortSignal): Promise<ResultOf<'changes'>> {
  return withRepository(conversation.origin.root, signal, async (repository) => {
    const all = await changesAt(repository, boundsOf(conversation), repository.root)
    let room = limits.envelopeBytes * 0.8
    const listed = all.slice(0, limits.changedFiles).filter(({ path }) => {
      room -= Buffer.byteLength(JSON.stringify(path)) + 80
      return room > 0
    })
    await countNewLines(repository.top, listed, signal)
    return { files: listed.map(({ isUntracked, isUncounted, ...file }) => file), total: all.length }
  })
}

/** Undefined if nothing has changed, or not all could be counted in time. */
export function countChanges(conversation: Project, signal: AbortSignal): Promise<ChangeCount | undefined> {
  return withRepository(conversation.origin.root, signal, async (repository) => {
    const all = await changesAt(repository, boundsOf(conversation), repository.root)
    if (all.length === 0 || all.some(({ isUncounted }) => isUncounted)) return undefined
    if (!(await countNewLines(repository.top, all, signal))) return undefined
    const sum = (part: 'added' | 'removed'): number => all.reduce((total, change) => total + (change[part] ?? 0), 0)
    return { files: all.length, added: sum('added'), removed: sum('removed') }
  })
}

/** Throws a `Refusal` unless the list of changes has that very path, and does not withhold it. */
async function changeNamed(repository: Repository, bounds: Bounds, path: string): Promise<Change> {
  const whole = join(repository.top, path)
  if (path.includes('\0') || within(repository.root, whole) === undefined || !bounds(whole))
    throw new Refusal('forbidden_path')
  const change = (await changesAt(repository, bounds, whole)).find((each) => each.path === path)
  if (!change) throw new Refusal('not_found')
  return change
}

/** Where the changed file with that path is. Undefined if the list of changes has no such file to show. */
export function findChanged(conversation: Project, path: string, signal: AbortSignal): Promise<string | undefined> {
  return withRepository(conversation.origin.root, signal, async (repository) => {
    await changeNamed(repository, boundsOf(conversation), path)
    return join(repository.top, path)
  }).catch((error) => (error instanceof Refusal ? undefined : Promise.reject(error)))
}

export function readDiff(conversation: Project, path: string, signal: AbortSignal): Promise<ResultOf<'diff'>> {
  return withRepository(conversation.origin.root, signal, async (repository) => {
    const { git, base, top } = repository
    const bounds = boundsOf(conversation)
    const { change, isUntracked } = await changeNamed(repository, bounds, path)
    const whole = join(top, path)
    const found = change === 'deleted' ? undefined : await lstat(whole).catch(() => undefined)
    if (found && !found.isFile() && !found.isSymbolicLink() && !found.isDirectory()) throw new Refusal('not_found')
    // The whole file is checked for secrets, and not only the changed lines.
    const content = found?.isFile()
      ? await withFileWithin(bounds, whole, limits.comparedFileBytes, (read, size) => read(0, size))
      : undefined
    if (isUntracked) return diffOfNew(found?.isSymbolicLink() ? await readlink(whole, 'buffer') : content)

    const { text, isCut } = await git([...DIFF, base, '--', whole], limits.diffBytes)
    if (holdsKey(Buffer.from(text))) throw new Refusal('forbidden_path')
    // A file may have become a folder, whose files git would show too.
    const [header] = text.split('\n', 1)
    const own = text.split(/^(?=diff --git )/m).filter((section) => section.startsWith(`${header}\n`))
    const hunks = own.map((section) => /^@@ .*/ms.exec(section)?.[0] ?? '').join('')
    if (hunks || !own.some((section) => /^Binary files /m.test(section))) return fitted(hunks, isCut)
    const oldSize = change === 'added' ? 0 : Number((await git(['cat-file', '-s', `${base}:${path}`])).text)
    if (oldSize > limits.comparedFileBytes) throw new Refusal('too_large')
    return { diff: '', binary: true }
  })
}

function diffOfNew(content: Buffer | undefined): ResultOf<'diff'> {
  if (!content?.length) return { diff: '' }
  if (isBinary(content)) return { diff: '', binary: true }
  const lines = content.toString('utf8', 0, limits.diffBytes).replace(/\n$/, '').split('\n')
  return fitted(`@@ -0,0 +1,${lines.length} @@\n+${lines.join('\n+')}\n`, content.length > limits.diffBytes)
}

/** Truncates a diff to fit a report. It cuts at the end of a line, unless that would drop most of the text. */
function fitted(diff: string, isCut: boolean): ResultOf<'diff'> {
  const excess = Buffer.byteLength(JSON.stringify(diff)) / limits.diffBytes
  if (excess > 1) return fitted(diff.slice(0, Math.floor((0.95 * diff.length) / excess)), true)
  const end = diff.lastIndexOf('\n') + 1
  return isCut ? { diff: end > diff.length / 2 ? diff.slice(0, end) : diff, cut: true } : { diff }
}
