/** The value of a word or a stream, as far as it can be known without running anything. */
export interface Text {
  /** Holds `UNKNOWN` in place of each part that only the running shell knows. */
  value: string
  /** Whether any of it comes from the network. */
  downloaded: boolean
  /** Whether it names any number of files, as the output of `find` does. */
  listing?: boolean
  /** For `<(command)`, what reading that file gives. */
  content?: Text
}

/**
 * The placeholder for an unknown part. It is itself an expansion, so that it stays unknown when the text is parsed
 * again as a script.
 */
export const UNKNOWN = '$?'

export const plain = (value: string): Text => ({ value, downloaded: false })

export function joined(texts: readonly Text[], separator = ''): Text {
  if (texts.length === 1) return texts[0] as Text
  return { ...derived(texts), value: texts.map(({ value }) => value).join(separator) }
}

/** The output of a program that was given these texts. */
export function derived(texts: readonly Text[]): Text {
  return {
    value: UNKNOWN,
    downloaded: texts.some(({ downloaded }) => downloaded),
    listing: texts.some(({ listing }) => listing),
  }
}

/** File names that only the running shell knows. */
export const LISTING: Text = { value: UNKNOWN, downloaded: false, listing: true }

export const lastName = (path: string): string => path.slice(path.lastIndexOf('/') + 1)
