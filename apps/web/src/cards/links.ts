/** The address that a link really leads to, or undefined for any scheme that could do more than open a page or a mail. */
export function safeHref(href: string): string | undefined {
  try {
    const url = new URL(href)
    return ['http:', 'https:', 'mailto:'].includes(url.protocol) ? url.href : undefined
  } catch {
    return undefined
  }
}

/** Splits a text so that each odd part is a web address, without the punctuation that follows it. */
export function splitLinks(text: string): string[] {
  return text.split(/(https?:\/\/[\w.~:/?#@!$&*+,;=%-]{0,2000}[\w/=])/)
}
