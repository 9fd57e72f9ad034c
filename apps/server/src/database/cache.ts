export interface Cache<Value> {
  get(key: string): Value | undefined
  set(key: string, value: Value): void
}

/** Holds values up to a total weight. It keeps two generations and forgets the older, so what is in use stays. */
export function createCache<Value>(capacity: number, weigh: (value: Value) => number = () => 1): Cache<Value> {
  let young = new Map<string, Value>()
  let old = new Map<string, Value>()
  let weight = 0

  function set(key: string, value: Value): void {
    const replaced = young.get(key)
    weight += weigh(value) - (replaced === undefined ? 0 : weigh(replaced))
    young.set(key, value)
    if (weight < capacity / 2) return
    old = young
    young = new Map()
    weight = 0
  }

  return {
    set,
    get(key) {
      const value = young.get(key) ?? old.get(key)
      if (value !== undefined && !young.has(key)) set(key, value)
      return value
    },
  }
}
