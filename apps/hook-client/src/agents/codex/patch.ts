// Codex's patch format: between "*** Begin Patch" and "*** End Patch", each file has a header and lines like a diff's.
import { isAbsolute, resolve } from 'node:path'
import type { Body, SubjectOf } from '#protocol'
import { fileBody, fileFlags, unifiedDiff } from '../bodies.ts'

/** What a patch does to one file. An added file's lines all start with a plus. */
export interface Change {
  action: string
  path: string
  movedTo?: string | undefined
  lines: string[]
}

const LINES: Record<string, RegExp> = {
  Add: /^\+/,
  // Codex may read a line as a header whatever its indentation, so a context line that looks like a header is
  // ambiguous, and is rejected.
  Update: /^(?:@@|[+-]|$| (?!\s*\*\*\*))/,
}

/** Undefined for anything that Codex might read in another way. */
function parsePatch(patch: string): Change[] | undefined {
  const lines = patch.trim().split(/\r?\n/)
  if (lines.shift() !== '*** Begin Patch' || lines.pop() !== '*** End Patch') return undefined
  const changes: Change[] = []
  for (const line of lines) {
    const [, action, path] = /^\*\*\* (Add|Update|Delete) File: (\S(?:.*\S)?)$/.exec(line) ?? []
    const movedTo = /^\*\*\* Move to: (\S(?:.*\S)?)$/.exec(line)?.[1]
    const last = changes.at(-1)
    if (action && path) changes.push({ action, path, lines: [] })
    else if (movedTo && last?.action === 'Update' && !last.movedTo && last.lines.length === 0) last.movedTo = movedTo
    else if (line === '*** End of File' && last?.action === 'Update') last.lines.push('\\ End of file')
    else if (last && LINES[last.action]?.test(line)) last.lines.push(line || ' ')
    else return undefined
  }
  return changes.length > 0 ? changes : undefined
}

/** `base` is the directory that the patch's paths start from. If that is not known, they stay as written, with a flag. */
export async function patchBody(patch: string, base: string | undefined, root: string): Promise<Body> {
  const place = (path: string): string => (base ? resolve(base, path) : path)
  const changes = parsePatch(patch)?.map((change) => ({
    ...change,
    path: place(change.path),
    movedTo: change.movedTo && place(change.movedTo),
  }))
  if (changes) return changesBody(changes, root)
  return { subject: { kind: 'tool', tool: 'apply_patch', arguments: { patch } }, flags: ['unreadable'] }
}

/** The changes as one diff. Where they do more than write one file, each file's part has a heading. */
export async function changesBody(changes: Change[], root: string): Promise<Body> {
  const paths = [...new Set(changes.flatMap(({ path, movedTo }) => (movedTo ? [path, movedTo] : [path])))]
  const flags = new Set((await Promise.all(paths.map((path) => fileFlags(path, root)))).flat())
  if (!paths.every(isAbsolute)) flags.add('unreadable')
  const parts = (await Promise.all(changes.map((change) => partsFor(change, root)))).flat()
  const [only] = parts
  const subject: SubjectOf<'file'> =
    only && parts.length === 1 && !only.needsHeading
      ? { kind: 'file', action: only.action, path: paths.join(), diff: only.diff }
      : {
          kind: 'file',
          action: 'edit',
          path: paths.join(', '),
          diff: parts.map(({ heading, diff }) => `@@ ${heading}${diff && '\n'}${diff}`).join('\n'),
        }
  return { subject, flags: [...flags], incomplete: parts.find(({ incomplete }) => incomplete)?.incomplete }
}

type Written = Pick<SubjectOf<'file'>, 'action' | 'diff'> & Pick<Body, 'incomplete'>
type Part = Written & { heading: string; needsHeading?: boolean }

async function partsFor({ action, path, movedTo, lines }: Change, root: string): Promise<Part[]> {
  if (action === 'Update') {
    const diff = (lines[0]?.startsWith('@@') || lines.length === 0 ? lines : ['@@', ...lines]).join('\n')
    if (!movedTo) return [{ action: 'edit', diff, heading: `Edit ${path}` }]
    const move: Part = { action: 'edit', diff, heading: `Move ${path} to ${movedTo}`, needsHeading: true }
    const lost = await overFile(movedTo, [], root)
    return lost.action === 'create' && !lost.incomplete ? [move] : [move, { ...lost, heading: `Overwrite ${movedTo}` }]
  }
  const whole = await overFile(path, lines, root)
  if (action === 'Delete') return [{ ...whole, heading: `Delete ${path}`, needsHeading: true }]
  return [{ ...whole, heading: `${whole.action === 'overwrite' ? 'Overwrite' : 'Create'} ${path}` }]
}

/**
 * Adding, moving or deleting a file discards its current content, which the patch does not include. So that is read
 * from disk.
 */
async function overFile(path: string, added: string[], root: string): Promise<Written> {
  const content = added.map((line) => `${line.slice(1)}\n`).join('')
  if (!isAbsolute(path)) return { action: 'create', diff: await unifiedDiff('', content), incomplete: 'old_content' }
  const { subject, incomplete } = await fileBody(path, root, { content })
  const { action, diff } = subject as SubjectOf<'file'>
  return { action, diff, incomplete }
}
