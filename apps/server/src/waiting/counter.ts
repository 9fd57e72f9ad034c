/** How much each owner holds now. One that holds nothing takes no memory. */
export interface Counter {
  of(owner: string): number
  add(owner: string, change: number): void
  /** The owners that hold this much or more. */
  reaching(amount: number): string[]
}

export function createCounter(): Counter {
  const held = new Map<string, number>()
  const of = (owner: string): number => held.get(owner) ?? 0
  return {
    of,
    add(owner, change) {
      const amount = of(owner) + change
      if (amount > 0) held.set(owner, amount)
      else held.delete(owner)
    },
    reaching: (amount) => [...held.keys()].filter((owner) => of(owner) >= amount),
  }
}
