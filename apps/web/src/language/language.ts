import { NodbellError, type Preferences, withDetail } from '#protocol'
import { en, type Messages } from './en.ts'

export type Language = Preferences['language']

/** The catalogue in use. It is chosen once, before anything is shown. */
export let t: Messages = en

/** Without a choice, the first of the browser's languages that the app speaks. */
export async function loadLanguage(choice?: Language): Promise<void> {
  const language = choice ?? navigator.languages.find((tag) => /^(en|ja)\b/.test(tag))
  t = language?.startsWith('ja') ? (await import('./ja.ts')).ja : en
}

/** The entry for a word from outside, which a newer machine may have made up. */
export function lookUp(table: Record<string, string>, key: string | undefined): string | undefined {
  return key !== undefined && Object.hasOwn(table, key) ? table[key] : undefined
}

export function explain(error: unknown): string {
  if (error instanceof NodbellError) {
    // A browser's own words for a network failure add nothing.
    return withDetail(t.error(error.code), error.code === 'unreachable' ? {} : error.facts)
  }
  return error instanceof Error ? error.message : String(error)
}
