// What a row reports. A spread is the middle half of the rounds, and each round is compared with its own baseline.
import { median, quantile } from './statistics.ts'

export type Target = { text: string; isMet(value: number): boolean }
export type Figure = { what: string; text: string; verdict?: { target: string; met: boolean } }

export const atMost = (limit: number): Target => ({ text: `at most ${limit}`, isMet: (value) => value <= limit })
export const atLeast = (limit: number): Target => ({ text: `at least ${limit}`, isMet: (value) => value >= limit })
export const under = (limit: number): Target => ({ text: `under ${limit}`, isMet: (value) => value < limit })

export const digits = (value: number): string => value.toLocaleString('en', { maximumSignificantDigits: 3 })

function spread(values: number[], unit: string): string {
  const middle = `${digits(median(values))}${unit}`
  return values.length > 1
    ? `${middle} (${digits(quantile(values, 0.25))} to ${digits(quantile(values, 0.75))})`
    : middle
}

function judge(values: number[], unit: string, target: Target | undefined): Figure['verdict'] {
  return target && { target: `${target.text}${unit}`, met: target.isMet(median(values)) }
}

export function amount(what: string, values: number[], unit: string, target?: Target): Figure {
  return { what, text: spread(values, ` ${unit}`), verdict: judge(values, ` ${unit}`, target) }
}

export function ratio(what: string, ours: number[], theirs: number[], unit: string, target?: Target): Figure {
  const ratios = ours.map((value, round) => value / (theirs[round] as number))
  const text = `${spread(ratios, '×')}: ${digits(median(ours))} against ${digits(median(theirs))} ${unit}`
  return { what, text, verdict: judge(ratios, '×', target) }
}

/** Time added. It counts as none if it is lost in the noise: in a quarter of the rounds or more, it was no slower. */
export function added(what: string, ours: number[], theirs: number[], wanted?: 'none' | Target): Figure {
  const differences = ours.map((value, round) => value - (theirs[round] as number))
  const verdict =
    wanted === 'none'
      ? { target: '0 ms within the spread', met: quantile(differences, 0.25) <= 0 }
      : judge(differences, ' ms', wanted)
  return { what, text: `${spread(differences, ' ms')} added to ${digits(median(theirs))} ms`, verdict }
}

export function format({ what, text, verdict }: Figure): string {
  const judged = verdict ? `${verdict.met ? 'met' : 'MISSED'}: ${verdict.target}` : ''
  return `  ${what.padEnd(48)} ${text.padEnd(58)} ${judged}`.trimEnd()
}
