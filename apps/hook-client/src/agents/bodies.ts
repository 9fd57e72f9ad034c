import { readFileSync, statSync } from 'node:fs'
import { resolve } from 'node:path'
import { type Body, hasHidden, type Omission, type RiskFlag } from '#protocol'

type Extra = Record<string, unknown>

/** Past this, a file is not read for a diff's context. */
const CONTEXT_BYTES = 4 * 1024 * 1024
const DIFF_MS = 300

export async function commandBody(
  command: string,
  description: string | undefined,
  directory: string,
  extra: Extra = {},
): Promise<Body> {
  const { commandFlags } = await import('#risk')
  return {
    subject: { kind: 'command', command, description, directory },
    extra,
    flags: [...commandFlags(command), ...hiddenIn(command)],
  }
}

export type FileChange = { content: string } | { replace: string; by: string; everywhere: boolean }

/**
 * Builds the card for a file change. The diff is against the file as it is now, or only against the replaced text if
 * the file cannot be used.
 */
export async function fileBody(path: string, root: string, change: FileChange, extra: Extra = {}): Promise<Body> {
  const { exists, text } = currentFile(path)
  const action = 'content' in change ? (exists ? 'overwrite' : 'create') : 'edit'
  const { before, after, incomplete }: Sides =
    'content' in change
      ? {
          before: text ?? '',
          after: change.content,
          incomplete: exists && text === undefined ? 'old_content' : undefined,
        }
      : edited(text, change)
  const diff = await unifiedDiff(before, after)
  return { subject: { kind: 'file', action, path, diff }, extra, flags: await fileFlags(path, root), incomplete }
}

/** JSON parsing rounds an integer this large, so the card would show a different number from the one that the agent has. */
export function withExactNumbers(body: Body): Body {
  const isRounded = (value: unknown): boolean =>
    typeof value === 'number'
      ? Math.abs(value) > Number.MAX_SAFE_INTEGER
      : typeof value === 'object' && value !== null && Object.values(value).some(isRounded)
  const { subject, extra } = body
  const values = [
    extra,
    'arguments' in subject && subject.arguments,
    'fields' in subject && subject.fields.map((field) => field.default),
  ]
  return isRounded(values) ? { ...body, incomplete: 'number' } : body
}

/** For a tool that has no card of its own. */
export async function otherToolBody(
  tool: string,
  input: Record<string, unknown>,
  cwd: string,
  root: string,
): Promise<Body> {
  const server = /^mcp__(.+?)__/.exec(tool)?.[1]
  const { url, file_path, notebook_path, path } = input
  const host = typeof url === 'string' && URL.canParse(url) ? new URL(url).host : undefined
  // An MCP server's paths are its own, and need not be on this machine.
  const file = server ? undefined : [file_path, notebook_path, path].find((value) => typeof value === 'string')
  const flags =
    file === undefined ? hiddenIn(typeof url === 'string' ? url : '') : await fileFlags(resolve(cwd, file), root)
  return { subject: { kind: 'tool', tool, target: server ?? host ?? file, arguments: input }, flags }
}

export async function fileFlags(path: string, root: string): Promise<RiskFlag[]> {
  return [...(await import('../risk/path.ts')).pathFlags(path, root), ...hiddenIn(path)]
}

const hiddenIn = (text: string): RiskFlag[] => (hasHidden(text) ? ['hidden_characters'] : [])

function currentFile(path: string): { exists: boolean; text?: string } {
  try {
    const found = statSync(path, { throwIfNoEntry: false })
    return found?.isFile() && found.size <= CONTEXT_BYTES
      ? { exists: true, text: readFileSync(path, 'utf8') }
      : { exists: !!found }
  } catch {
    return { exists: true }
  }
}

interface Sides {
  before: string
  after: string
  incomplete?: Omission | undefined
}

function edited(file: string | undefined, change: Exclude<FileChange, { content: string }>): Sides {
  // An agent matches and replaces with every line ending taken as a line feed.
  const [text, replace, by] = [file ?? '', change.replace, change.by].map((each) => each.replaceAll('\r\n', '\n')) as [
    string,
    string,
    string,
  ]
  if (replace && text.includes(replace)) {
    return {
      before: text,
      after: change.everywhere ? text.replaceAll(replace, () => by) : text.replace(replace, () => by),
    }
  }
  return {
    before: replace && `${replace}\n`,
    after: by && `${by}\n`,
    incomplete: change.everywhere ? 'places' : undefined,
  }
}

export async function unifiedDiff(before: string, after: string): Promise<string> {
  const { structuredPatch } = await import('diff')
  const marked = (mark: string, text: string): string[] =>
    text
      ? text
          .replace(/\n$/, '')
          .split('\n')
          .map((line) => mark + line)
      : []
  const [removed, added] = [marked('-', before), marked('+', after)]
  // If one side is empty or diffing takes too long, the diff removes every old line and adds every new one.
  const whole = {
    oldStart: 1,
    oldLines: removed.length,
    newStart: 1,
    newLines: added.length,
    lines: [...removed, ...added],
  }
  const patch =
    before && after ? structuredPatch('', '', before, after, '', '', { context: 3, timeout: DIFF_MS }) : undefined
  return (patch?.hunks ?? [whole])
    .map(
      ({ oldStart, oldLines, newStart, newLines, lines }) =>
        `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@\n${lines.join('\n')}`,
    )
    .join('\n')
}
