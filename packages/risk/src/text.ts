/** A word or a stream, as far as it can be told without running anything. */
export interface Text {
  /** Holds `UNKNOWN` in place of each part that only the running shell knows. */
  value: string
  /** Whether any of it comes from the network. */
  downloaded: boolean
}

/** Itself an expansion, so that it stays unknown when the text is parsed again as a script. */
export const UNKNOWN = '$?'

export const plain = (value: string): Text => ({ value, downloaded: false })

export function joined(texts: readonly Text[], separator = ''): Text {
  return {
    value: texts.map(({ value }) => value).join(separator),
    downloaded: texts.some(({ downloaded }) => downloaded),
  }
}

/** What a program makes of these texts. */
export function derived(texts: readonly Text[]): Text {
  return { value: UNKNOWN, downloaded: texts.some(({ downloaded }) => downloaded) }
}

export const lastName = (path: string): string => path.slice(path.lastIndexOf('/') + 1)
