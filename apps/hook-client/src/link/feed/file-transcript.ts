// The transcript of an agent that keeps one in files of JSON lines. Its adapter only has to say what a row means.
import { stat } from 'node:fs/promises'
import { type FeedEntry, type FeedPage, pause, SECOND } from '#protocol'
import { log } from '../../system/log.ts'
import { describe } from '../../system/problem.ts'
import { type LogFile, type RowReader, readBack, readDetail, type Stretch, tail } from './log-file.ts'
import { type Growth, PAGE_ENTRIES, type Transcript } from './transcript.ts'

export type { Fact, RowReader } from './log-file.ts'

/** The file of a subagent. `call` is the id of the tool call that started it. */
export interface SubagentFile extends LogFile {
  call: string | undefined
}

/** The files are polled, and only while someone watches, because they may not exist yet or may be on a network. */
const LOOK_MS = 40
const AFTER_FAILURE_MS = 5 * SECOND
const LOOKS_PER_SUBAGENT_LOOK = 10
/** A page shows the last steps of the subagents that were started on it. A watcher gets all of their later ones. */
const SUBAGENT_ENTRIES = 12

export function fileTranscript(
  path: string,
  read: RowReader,
  subagents: () => Promise<SubagentFile[]> = async () => [],
): Transcript {
  const main: LogFile = { path, name: '', read }

  async function stretchesOf({ entries }: Stretch, files: SubagentFile[]): Promise<Map<string, Stretch>> {
    const stretches = new Map<string, Stretch>()
    for (const file of files.filter(({ call }) => entries.some(({ id }) => id === call))) {
      stretches.set(file.name, await readBack(file, SUBAGENT_ENTRIES))
    }
    return stretches
  }

  async function keepFollowing(
    lookAtMain: () => Promise<void>,
    starts: Map<string, Pick<Stretch, 'entries' | 'end'>>,
    onGrowth: (growth: Growth) => void,
    signal: AbortSignal,
  ): Promise<void> {
    const tails = new Map<string, () => Promise<void>>()
    async function lookAtSubagents(): Promise<void> {
      for (const file of await subagents()) {
        const start = starts.get(file.name) ?? { entries: [], end: 0 }
        if (!tails.has(file.name)) tails.set(file.name, tail(file, start, onGrowth, signal))
        await tails.get(file.name)?.()
      }
    }
    for (let looks = 1; !signal.aborted; looks++) {
      try {
        await pause(LOOK_MS, signal)
        await lookAtMain()
        if (looks % LOOKS_PER_SUBAGENT_LOOK === 0) await lookAtSubagents()
      } catch (error) {
        if (!signal.aborted) log(describe(error))
        await pause(AFTER_FAILURE_MS, signal).catch(() => {})
      }
    }
  }

  return {
    async follow(onGrowth, signal) {
      const [newest, files] = [await readBack(main, PAGE_ENTRIES), await subagents()]
      const stretches = await stretchesOf(newest, files)
      const starts = new Map<string, Pick<Stretch, 'entries' | 'end'>>(stretches)
      for (const file of files.filter(({ name }) => !starts.has(name))) {
        starts.set(file.name, { entries: [], end: (await stat(file.path).catch(() => undefined))?.size ?? 0 })
      }
      void keepFollowing(tail(main, newest, onGrowth, signal), starts, onGrowth, signal)
      return { ...pageOf(newest, stretches), usage: newest.usage }
    },
    async page(before) {
      if (before !== undefined && !/^\d{1,15}$/.test(before)) return { entries: [] }
      const stretch = await readBack(main, PAGE_ENTRIES, Number(before ?? Infinity))
      return pageOf(stretch, await stretchesOf(stretch, await subagents()))
    },
    async detail(entry) {
      let detail = await readDetail(main, entry)
      for (const file of detail ? [] : await subagents()) detail ??= await readDetail(file, entry)
      return detail
    },
  }
}

/** The subagents' entries go between the main agent's by their times, and those keep the order of their file. */
function pageOf({ entries, start }: Stretch, subagents: Map<string, Stretch>): FeedPage {
  const timeOf = (entry: FeedEntry | undefined): number => entry?.at ?? 0
  const waiting = [...subagents.values()].flatMap((stretch) => stretch.entries).sort((a, b) => timeOf(a) - timeOf(b))
  const merged: FeedEntry[] = []
  for (const entry of entries) {
    while (waiting.length > 0 && timeOf(waiting[0]) < timeOf(entry)) merged.push(waiting.shift() as FeedEntry)
    merged.push(entry)
  }
  return { entries: [...merged, ...waiting], before: start > 0 ? String(start) : undefined }
}
