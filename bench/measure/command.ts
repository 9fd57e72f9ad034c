import type { RunOptions, Sandbox } from '../../test/rigs/sandbox.ts'

/** `startedAt` is in milliseconds since 1970. */
export type Cost = { startedAt: number; wallMs: number; cpuMs: number }

/** From start to exit. A shell holds the stopwatch, since starting a process from this large one takes a while itself. */
export async function timeCommand(sandbox: Sandbox, words: string[], options: RunOptions = {}): Promise<Cost> {
  const stopwatch = 'TIMEFORMAT="$EPOCHREALTIME %3R %3U %3S"; time "$@"'
  const { code, stdout, stderr } = await sandbox.run('bash', ['-c', stopwatch, 'bash', ...words], options)
  if (code !== 0) throw new Error(`${words.join(' ')} exited ${code}:\n${stdout}${stderr}`)
  const [start = 0, wall = 0, user = 0, system = 0] = stderr.trim().split(/\s/).slice(-4).map(Number)
  return { startedAt: start * 1000, wallMs: wall * 1000, cpuMs: (user + system) * 1000 }
}
