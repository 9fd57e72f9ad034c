import { type ErrorCode, errors, NodbellError, type Preferences } from '#protocol'

export type Language = Preferences['language']

/** The language in use. It is chosen once, before anything is shown. */
export let language: Language = 'en'
let translatedErrors: Record<ErrorCode, string> | undefined

/** Without a choice, takes the first of the browser's languages that the app speaks. */
export async function loadLanguage(choice?: Language): Promise<void> {
  language = (choice ?? navigator.languages.find((tag) => /^(en|ja)\b/.test(tag)))?.startsWith('ja') ? 'ja' : 'en'
  translatedErrors = language === 'ja' ? (await import('./errors-ja.ts')).errorsInJapanese : undefined
}

/** An area's words. They are looked up when they are read, because modules load before the language is chosen. */
export function catalogue<Words extends object>(en: Words, ja: Words): Words {
  return new Proxy(en, { get: (_, key) => Reflect.get(language === 'ja' ? ja : en, key) })
}

/** A heading, and the sentence under it. */
export const pair = (title: string, text: string): [title: string, text: string] => [title, text]

/** An English count with its noun. */
export const plural = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`

export const errorText = (code: ErrorCode): string => translatedErrors?.[code] ?? errors[code][1]

/** The entry for a word from outside, which a newer machine may have made up. */
export function lookUp(table: Record<string, string>, key: string | undefined): string | undefined {
  return key !== undefined && Object.hasOwn(table, key) ? table[key] : undefined
}

/** A coded error is told in the app's own words alone. Its detail may be text that the relay chose. */
export function explain(error: unknown): string {
  if (error instanceof NodbellError) return errorText(error.code)
  return error instanceof Error ? error.message : String(error)
}
