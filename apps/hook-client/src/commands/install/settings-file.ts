import { isUtf8 } from 'node:buffer'
import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import * as v from 'valibot'
import type { FoundHook } from '../../agents/hook-settings.ts'
import { readText, realPath, replaceFile, rewriteFile } from '../../system/files.ts'
import { withSettingsLock } from '../../system/lock.ts'
import { dataDir } from '../../system/paths.ts'
import { Problem } from '../../system/problem.ts'
import { type Owner, ownerOf } from './command-line.ts'
import { addHook, agentOf, checkSettings, type EditedSettings, hooksIn, type NewHook, removeHook } from './settings.ts'
import { words } from './words.ts'

const BOM = '\ufeff'
const NO_SETTINGS = '{}\n'

/**
 * What `uninstall` needs to restore a file exactly, and cannot read from its text. It holds none of the user's
 * settings.
 */
const Before = v.object({
  empties: v.record(v.string(), v.string()),
  /** The file's white space if that was all that it held, and null if there was no file. */
  blank: v.optional(v.nullable(v.string())),
  madeFolder: v.optional(v.boolean()),
})
type Before = v.InferOutput<typeof Before>

interface Settings {
  /** Valid JSON, also for a file that is missing or blank. */
  text: string
  bom: string
  blank: Before['blank']
}

/** Throws a `Problem` for a file that the agent could not read either. */
export function readSettings(file: string): Settings {
  const found = statSync(file, { throwIfNoEntry: false })
  if (!found) return { text: NO_SETTINGS, bom: '', blank: null }
  if (!found.isFile()) throw new Problem(words.notFile(file))
  const bytes = readFileSync(file)
  if (!isUtf8(bytes) || bytes.includes(0)) throw new Problem(words.notUtf8(file))
  const whole = bytes.toString()
  const bom = whole.startsWith(BOM) ? BOM : ''
  const text = whole.slice(bom.length)
  if (text.trim() === '') return { text: NO_SETTINGS, bom, blank: text }
  checkSettings(text, file)
  return { text, bom, blank: undefined }
}

/**
 * Makes `wanted` the only hooks that these owners have in the file, and changes no other byte, except for a byte
 * order mark that would keep the agent from reading them.
 * Resolves to whether that changed anything. When it throws, the file is as it was.
 */
export function setHooks(file: string, isOwner: (owner: Owner) => boolean, wanted: NewHook[]): Promise<boolean> {
  return withSettingsLock(() => editHooks(file, isOwner, wanted))
}

function editHooks(file: string, isOwner: (owner: Owner) => boolean, wanted: NewHook[]): boolean {
  const { text, bom: bomBefore, blank } = readSettings(file)
  const bom = wanted.length > 0 && agentOf(file)?.refusesBom ? '' : bomBefore
  const present = ownHooks(text, isOwner)
  if (areSame(present, wanted) && bom === bomBefore) return false

  const target = realPath(file)
  const memo = join(dataDir(), 'installs', `${createHash('sha256').update(target).digest('hex').slice(0, 32)}.json`)
  const untouched: Before = { empties: {}, blank, madeFolder: !existsSync(dirname(target)) }
  const Memo = v.fallback(v.pipe(v.string(), v.parseJson(), Before), untouched)
  const before = ownHooks(text).length > 0 ? v.parse(Memo, readText(memo)) : untouched

  const draft: EditedSettings = { text, empties: before.empties }
  for (const hook of present.reverse()) removeHook(draft, hook)
  for (const hook of wanted) addHook(draft, hook, file)

  const isLast = ownHooks(draft.text).length === 0
  if (!isLast) replaceFile(memo, JSON.stringify(before))
  if (draft.text !== NO_SETTINGS || before.blank === undefined) write(target, bom + draft.text)
  else if (before.blank !== null) write(target, bom + before.blank)
  else {
    rmSync(target)
    if (before.madeFolder && readdirSync(dirname(target)).length === 0) rmdirSync(dirname(target))
  }
  if (isLast) rmSync(memo, { force: true })
  return true
}

export function ownHooks(text: string, isOwner: (owner: Owner) => boolean = () => true): FoundHook[] {
  return hooksIn(text).filter(({ hook }) => {
    const owner = ownerOf(hook.command)
    return owner !== undefined && isOwner(owner)
  })
}

/** In any order. */
export function areSame(present: NewHook[], wanted: NewHook[]): boolean {
  const has = ({ event, matcher, hook }: NewHook): boolean =>
    present.some((other) => isDeepStrictEqual([other.event, other.matcher, other.hook], [event, matcher, hook]))
  return present.length === wanted.length && wanted.every(has)
}

function write(target: string, content: string): void {
  // An agent's folder is not private, unlike those that `rewriteFile` would make.
  mkdirSync(dirname(target), { recursive: true })
  rewriteFile(target, content, 0o644)
}
