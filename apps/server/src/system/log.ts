import { causeOf, databaseMessageOf } from './errors.ts'

/** Fields hold codes, counts and the ids that the relay gave out: never content, tokens, endpoints or addresses. */
export type Log = (level: 'info' | 'warn' | 'error', message: string, fields?: Fields) => void
type Fields = Record<string, string | number | undefined>

/** One JSON object a line. An outage fails thousands of calls alike, so a line is not repeated within the same second. */
export function jsonLog(write: (line: string) => void): Log {
  let second = ''
  const written = new Set<string>()
  return (level, message, fields) => {
    const time = new Date().toISOString()
    if (time.slice(0, 19) !== second) written.clear()
    second = time.slice(0, 19)
    const line = { level, message, ...fields }
    const key = JSON.stringify(line)
    if (!written.has(key)) write(`${JSON.stringify({ time, ...line })}\n`)
    written.add(key)
  }
}

/** The kind of an error and where it was thrown. Its message is left out, since it may quote a query's parameters. */
export function describeFailure(error: unknown): Fields {
  if (!(error instanceof Error)) return { error: typeof error }
  const cause = causeOf(error)
  const frames = error.stack
    ?.split(error.message)
    .at(-1)
    ?.match(/(?<=^ {4}at ).*/gm)
  return {
    error: error.constructor.name,
    cause,
    said: databaseMessageOf(error),
    at: cause ? undefined : frames?.slice(0, 4).join(' < '),
  }
}
