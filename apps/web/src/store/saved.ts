import { type Signal, signal } from '@preact/signals'

const cells = new Map<string, Signal<unknown>>()
const stored = (key: string): unknown => JSON.parse(localStorage.getItem(key) ?? 'null') ?? undefined

function follow({ key }: StorageEvent): void {
  for (const [name, cell] of cells) if (key === null || key === name) cell.value = stored(name)
}

function cellOf(key: string): Signal<unknown> {
  if (cells.size === 0) addEventListener('storage', follow)
  const cell = cells.get(key) ?? signal(stored(key))
  cells.set(key, cell)
  return cell
}

/** Reads what `save` stored, in this tab or another. A component that reads it is drawn again when it changes. */
export function saved<Value>(key: string): Value | undefined {
  return cellOf(key).value as Value | undefined
}

/**
 * Keeps something that the user has typed, or forgets it if the value is undefined. It uses localStorage, whose writes
 * are done at once, so that no reload or update can come between a keystroke and its saving.
 */
export function save(key: string, value: unknown): void {
  const cell = value === undefined ? cells.get(key) : cellOf(key)
  if (cell) cell.value = value
  if (value === undefined) localStorage.removeItem(key)
  else localStorage.setItem(key, JSON.stringify(value))
}
