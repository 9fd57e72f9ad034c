/** POSIX's order of precedence. */
export function isJapanese({ LC_ALL, LC_MESSAGES, LANG }: NodeJS.ProcessEnv = process.env): boolean {
  return /^ja(?![a-z])/i.test(LC_ALL || LC_MESSAGES || LANG || '')
}

/** A folder's messages in the user's language. The types see to it that both languages have all of them. */
export function localized<Words>(english: Words, japanese: NoInfer<Words>): Words {
  return isJapanese() ? japanese : english
}
