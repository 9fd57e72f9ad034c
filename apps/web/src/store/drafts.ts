import { useState } from 'preact/hooks'

/** A half-made answer. */
export interface Draft {
  mode?: 'edit' | 'reason' | 'rules' | undefined
  command?: string
  /** A reason or a reply. */
  text?: string
  /** Indexes of the rules that were unticked. */
  skipped?: number[]
  /** By question or field: the indexes of the options that are picked, and what was typed. */
  picked?: Record<number, number[]>
  typed?: Record<number, string>
}

export type DraftState = [draft: Draft, change: (changes: Draft) => void]

const keyOf = (event: string): string => `draft ${event}`

/** In localStorage, whose writes are done at once, so that no reload or update can come between a key and its saving. */
export function useDraft(event: string): DraftState {
  const [draft, setDraft] = useState<Draft>(() => JSON.parse(localStorage.getItem(keyOf(event)) ?? '{}'))
  function change(changes: Draft): void {
    const next = { ...draft, ...changes }
    setDraft(next)
    localStorage.setItem(keyOf(event), JSON.stringify(next))
  }
  return [draft, change]
}

export function dropDraft(event: string): void {
  localStorage.removeItem(keyOf(event))
}

export const toggled = (list: number[], item: number): number[] =>
  list.includes(item) ? list.filter((other) => other !== item) : [...list, item]
