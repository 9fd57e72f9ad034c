/** Resolves to the work's result, or rejects with the error for a queue that is full. */
export type Turns = <T>(work: () => Promise<T>) => Promise<T>

/** Does one piece of work at a time, in order, and lets only so many wait. */
export function takeTurns(most: number, whenFull: () => Error): Turns {
  let last: Promise<unknown> = Promise.resolve()
  let count = 0
  return (work) => {
    if (count >= most) return Promise.reject(whenFull())
    count++
    const result = last.then(work).finally(() => count--)
    last = result.then(
      () => {},
      () => {},
    )
    return result
  }
}
