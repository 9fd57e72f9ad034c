import { utf8 } from './bytes.ts'

// Controls, format characters (the bidirectional ones among them), every space but the plain one, lone surrogates,
// and what fonts draw as nothing. Tabs and line feeds show as themselves.
const HIDDEN = /((?![ \t\n])[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])/u

export function hasHidden(text: string): boolean {
  return HIDDEN.test(text)
}

/** Splits a text so that each odd part is the visible name of one hidden character, such as `⟨U+202E⟩`. */
export function splitHidden(text: string): string[] {
  const name = (character: string): string =>
    (character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')
  return text.split(HIDDEN).map((part, index) => (index % 2 ? `⟨U+${name(part)}⟩` : part))
}

/** The text with its hidden characters spelled out: safe for a terminal or a notification. */
export function revealHidden(text: string): string {
  return splitHidden(text).join('')
}

/** Spells out only what could steer a terminal, so that a person's words keep their emoji and their script's marks. */
export function revealControls(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(/\p{Cc}/gu, revealHidden)
}

/** How many bytes the text takes between the quotes of a JSON string. */
function jsonBytes(text: string): number {
  return utf8(JSON.stringify(text)).length - 2
}

/** The text, or as much of it as fits `bytes` inside a JSON string with a closing ellipsis. Cuts between code points. */
export function cut(text: string, bytes: number): string {
  if (text.length <= bytes && jsonBytes(text) <= bytes) return text
  let room = bytes - jsonBytes('…')
  let kept = ''
  for (const character of text) {
    room -= jsonBytes(character)
    if (room < 0) break
    kept += character
  }
  return `${kept}…`
}
