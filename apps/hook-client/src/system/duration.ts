import ms, { type StringValue } from 'ms'
import { UsageProblem } from './problem.ts'
import { words } from './words.ts'

/** Milliseconds, from "90s", "10 min" or "2h". A bare number is seconds. */
export function parseDuration(typed: string): number {
  const text = typed.normalize('NFKC').trim()
  const duration = text === '' ? undefined : ms((/^[\d.]+$/.test(text) ? `${text}s` : text) as StringValue)
  if (duration === undefined || !(duration >= 0)) throw new UsageProblem(words.badDuration(typed))
  return Math.round(duration)
}
