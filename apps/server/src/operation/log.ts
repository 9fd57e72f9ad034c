import { causeOf } from '../database/database.ts'

/** Fields hold codes, counts and the ids that the relay gave out: never content, tokens, endpoints or addresses. */
export type Log = (level: 'info' | 'warn' | 'error', message: string, fields?: Fields) => void
type Fields = Record<string, string | number | undefined>

/** One JSON object a line. */
export function jsonLog(write: (line: string) => void): Log {
  return (level, message, fields) =>
    write(`${JSON.stringify({ time: new Date().toISOString(), level, message, ...fields })}\n`)
}

/** The kind of an error and where it was thrown. Its message is left out, since it may quote a query's parameters. */
export function describeFailure(error: unknown): Fields {
  if (!(error instanceof Error)) return { error: typeof error }
  const cause = causeOf(error)
  const frames = error.stack
    ?.split(error.message)
    .at(-1)
    ?.match(/(?<=^ {4}at ).*/gm)
  return { error: error.constructor.name, cause, at: cause ? undefined : frames?.slice(0, 4).join(' < ') }
}
