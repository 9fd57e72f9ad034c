import { splitHidden } from '#protocol'

const PICTURE = String.raw`\p{Extended_Pictographic}`

/** What ordinary writing uses, though a command never should: wide and no-break spaces, and the joints of an emoji. */
const ORDINARY = new RegExp(
  String.raw`([\u3000\u00a0]|\r\n|\p{Emoji}\ufe0f(?:\u200d(?=${PICTURE}))?|[${PICTURE}\p{Emoji_Modifier}]\u200d(?=${PICTURE}))`,
  'u',
)

/** As `splitHidden`, for sentences. */
export function splitProse(text: string): string[] {
  const parts = ['']
  text.split(ORDINARY).forEach((piece, index) => {
    const [first, ...rest] = index % 2 ? [piece] : splitHidden(piece)
    parts[parts.length - 1] += first ?? ''
    for (const part of rest) parts.push(part)
  })
  return parts
}

/** The text of an event of this kind as one short line shows it. Markdown's marks are only noise there. */
export function withoutMarks(kind: string, text: string): string {
  return ['plan', 'finished', 'said'].includes(kind)
    ? text.replace(/^#+ |(?<![\w/])\*\*(?=\w)|(?<=[\w.:])\*\*(?![\w/])|`/gm, '')
    : text
}
