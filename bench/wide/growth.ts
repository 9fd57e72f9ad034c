import { atMost, type Figure, ratio } from '../measure/figures.ts'

/** Milliseconds, by the name of what was timed. */
export type Timings = Map<string, number>

/**
 * Large against small. What does the same job at both sizes may not take ten times as long. `wholesale` matches what
 * has a job a hundred times larger or more, such as the whole roster or the whole body, and is only reported.
 */
export function growth(
  { small, large }: Record<'small' | 'large', Timings[]>,
  wholesale: RegExp,
  prefix = '',
): Figure[] {
  return [...(small[0]?.keys() ?? [])].map((name) => {
    const of = (rounds: Timings[]): number[] => rounds.map((timings) => timings.get(name) ?? Number.NaN)
    return ratio(prefix + name, of(large), of(small), 'ms', wholesale.test(name) ? undefined : atMost(10))
  })
}
