import { errors, errorsInJapanese, NodbellError, withDetail } from '#protocol'
import { isJapanese } from './language.ts'
import { words } from './words.ts'

/** A failure whose message is for the user, and names the cause and the next step. */
export class Problem extends Error {}

/** The command line was wrong. */
export class UsageProblem extends Problem {}

/** What to tell the user about anything that was thrown. */
export function describe(error: unknown): string {
  if (error instanceof NodbellError) {
    const message = isJapanese() ? errorsInJapanese[error.code] : errors[error.code][1]
    // Text that the relay chose is left out, because an agent may read what a command prints.
    return error.facts.isRelaysWord ? message : withDetail(message, error.facts)
  }
  if (error instanceof Problem) return error.message
  if (error instanceof Error && 'path' in error) return words.fileFailed(error.message)
  return words.unexpected(error instanceof Error ? error.message : String(error))
}
