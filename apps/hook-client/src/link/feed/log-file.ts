// One file of an agent's transcript: its pages, its details, and what is added to it.
import type { FileHandle } from 'node:fs/promises'
import { type FeedEntry, MiB, type Usage } from '#protocol'
import { withRegularFile } from '../../system/regular-file.ts'
import { lineStart, type Row, rowsBefore, rowsFrom } from './json-lines.ts'
import { mergeUsage } from './live.ts'
import type { Detail, Growth } from './transcript.ts'

/** How a tool call ended. `id` is that of the call's entry. */
export interface Result {
  id: string
  output: string
  failed: boolean
}

/**
 * What a row means for the feed. A tool call is first given as `running`, with its `input`, and a later `result`
 * completes it.
 */
export type Fact = { entry: FeedEntry; input?: string | undefined } | { result: Result } | { usage: Usage }

/**
 * Is called with each row's JSON, in any order and possibly more than once. Each entry's id must be one that is written
 * in the row, or `rowId`, or `rowId` followed by a dot and a suffix.
 */
export type RowReader = (row: unknown, rowId: string) => Fact[]

/** `name` tells the files of one transcript apart, and is empty for the main one. */
export interface LogFile {
  path: string
  name: string
  read: RowReader
}

/** The entries of the rows from `start` to `end`. */
export interface Stretch {
  entries: FeedEntry[]
  usage: Usage
  start: number
  end: number
}

/** A page ends early after this many bytes have been read, or after eight times as many if it has no entry yet. */
const PAGE_BYTES = 4 * MiB
/** Calls that never get a result must not pile up. */
const MOST_RUNNING = 200

const factsOf = ({ name, read }: LogFile, { value, start }: Row): Fact[] =>
  value === undefined ? [] : read(value, `${name}@${start}`)

const isRunning = (entry: FeedEntry): boolean => entry.kind === 'tool' && entry.state === 'running'

const settled = (entry: FeedEntry, failed: boolean | undefined): FeedEntry =>
  entry.kind === 'tool' && failed !== undefined ? { ...entry, state: failed ? 'failed' : 'done' } : entry

/** About `count` entries from before that position. A file that is not there yet is empty. */
export async function readBack(log: LogFile, count: number, before = Infinity): Promise<Stretch> {
  const stretch = await withRegularFile(log.path, async (file, size) => {
    const end = await lineStart(file, Math.min(before, size))
    const failures = new Map<string, boolean>()
    const newestFirst: FeedEntry[] = []
    let [usage, start]: [Usage, number] = [{}, end]
    for await (const row of rowsBefore(file, end)) {
      for (const fact of factsOf(log, row).reverse()) {
        if ('entry' in fact) newestFirst.push(fact.entry)
        else if ('usage' in fact) usage = mergeUsage(fact.usage, usage)
        else if (!failures.has(fact.result.id)) failures.set(fact.result.id, fact.result.failed)
      }
      start = row.start
      if (newestFirst.length >= count || end - start > (newestFirst.length > 0 ? 1 : 8) * PAGE_BYTES) break
    }
    const entries = [...new Map(newestFirst.reverse().map((entry) => [entry.id, entry])).values()]
    const open = entries.filter((entry) => isRunning(entry) && !failures.has(entry.id)).map(({ id }) => id)
    for await (const { id, failed } of resultsFrom(log, file, end, size, new Set(open))) failures.set(id, failed)
    return { entries: entries.map((entry) => settled(entry, failures.get(entry.id))), usage, start, end }
  })
  return stretch ?? { entries: [], usage: {}, start: 0, end: 0 }
}

/** The calls at the end of a page have their results on the next. */
async function* resultsFrom(
  log: LogFile,
  file: FileHandle,
  start: number,
  size: number,
  wanted: Set<string>,
): AsyncGenerator<Result> {
  if (wanted.size === 0) return
  for await (const row of rowsFrom(file, start, size)) {
    for (const fact of factsOf(log, row)) if ('result' in fact && wanted.delete(fact.result.id)) yield fact.result
    if (wanted.size === 0 || row.end - start > PAGE_BYTES) return
  }
}

/** Undefined if this file has no such entry. */
export function readDetail(log: LogFile, id: string): Promise<Detail | undefined> {
  const [, name, position] = /^(.*)@(\d{1,15})(\.|$)/.exec(id) ?? []
  return withRegularFile(log.path, async (file, size) => {
    if (!id || (position && name !== log.name)) return undefined
    let result: string | undefined
    for await (const row of position ? rowsFrom(file, Number(position), size) : rowsBefore(file, size, id)) {
      for (const fact of factsOf(log, row).reverse()) {
        if ('result' in fact && fact.result.id === id) result ??= fact.result.output
        if (!('entry' in fact) || fact.entry.id !== id) continue
        const { entry, input } = fact
        return { input: input ?? (entry.kind === 'tool' ? entry.summary : (entry.text ?? '')), result }
      }
      if (position) break
    }
    return undefined
  })
}

/** Returns a function that reports what the file has gained since the stretch, or since it was last called. */
export function tail(
  log: LogFile,
  { entries, end }: Pick<Stretch, 'entries' | 'end'>,
  onGrowth: (growth: Growth) => void,
  signal: AbortSignal,
): () => Promise<void> {
  const running = new Map(entries.filter(isRunning).map((entry) => [entry.id, entry]))
  let [position, seenSize] = [end, end]

  function take(fact: Fact): void {
    if ('usage' in fact) return void onGrowth({ entries: [], usage: fact.usage })
    const call = 'result' in fact ? running.get(fact.result.id) : undefined
    const entry = 'entry' in fact ? fact.entry : call && settled(call, fact.result.failed)
    if (!entry) return
    if (isRunning(entry)) running.set(entry.id, entry)
    else running.delete(entry.id)
    for (const oldest of running.keys()) if (running.size > MOST_RUNNING) running.delete(oldest)
    onGrowth({ entries: [entry] })
  }

  return () =>
    withRegularFile(log.path, async (file, size) => {
      if (size === seenSize) return
      // The file may shrink, because an agent can remove the last rows that it wrote.
      if (size < position) position = await lineStart(file, size)
      for await (const row of rowsFrom(file, position, size)) {
        if (signal.aborted) return
        for (const fact of factsOf(log, row)) take(fact)
        position = row.end
      }
      seenSize = size
    })
}
