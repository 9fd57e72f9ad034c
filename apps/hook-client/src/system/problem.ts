import { errorsInJapanese, NodbellError, withDetail } from '#protocol'
import { isJapanese } from './language.ts'
import { words } from './words.ts'

/** A failure whose message is for the user, and names the cause and the next step. */
export class Problem extends Error {}

/** The command line was wrong. */
export class UsageProblem extends Problem {}

/** What to tell the user about anything that was thrown. */
export function describe(error: unknown): string {
  if (error instanceof NodbellError && isJapanese()) return withDetail(errorsInJapanese[error.code], error.facts)
  if (error instanceof Problem || error instanceof NodbellError) return error.message
  if (error instanceof Error && 'path' in error) return words.fileFailed(error.message)
  return words.unexpected(error instanceof Error ? error.message : String(error))
}
