export function quantile(values: number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b)
  return sorted[Math.max(0, Math.ceil(share * sorted.length) - 1)] ?? Number.NaN
}

export const median = (values: number[]): number => quantile(values, 0.5)
export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0)

/** Runs `work` this many times, one after the other. */
export async function repeat<T>(times: number, work: (index: number) => Promise<T>): Promise<T[]> {
  const results: T[] = []
  for (let index = 0; index < times; index++) results.push(await work(index))
  return results
}

/**
 * Runs each contender once a round, in an order that rotates, so that whatever else the computer does falls on all
 * alike. The warm-up rounds are left out of the result.
 */
export async function interleave<Name extends string, Sample>(
  { rounds, warmUp = 1 }: { rounds: number; warmUp?: number },
  contenders: Record<Name, () => Promise<Sample>>,
): Promise<Record<Name, Sample[]>> {
  const names = Object.keys(contenders) as Name[]
  const samples = Object.fromEntries(names.map((name) => [name, [] as Sample[]])) as Record<Name, Sample[]>
  for (let round = 0; round < warmUp + rounds; round++) {
    const first = round % names.length
    for (const name of [...names.slice(first), ...names.slice(0, first)]) {
      const sample = await contenders[name]()
      if (round >= warmUp) samples[name].push(sample)
    }
  }
  return samples
}

/** How many milliseconds the work takes. */
export async function time(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now()
  await work()
  return performance.now() - started
}
