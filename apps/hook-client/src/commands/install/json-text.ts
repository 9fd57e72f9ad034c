// Edits of JSON text that touch no other character, and that undo each other exactly.
// jsonc-parser's own `modify` formats the lines around an edit anew, so it serves only as the parser.
import { type Node, parseTree } from 'jsonc-parser'

export type JsonPath = (string | number)[]

/** Of keys that repeat, the last counts, as it does for `JSON.parse`. */
export function nodeAt(text: string, path: JsonPath): Node | undefined {
  return path.reduce<Node | undefined>((node, step) => {
    if (typeof step === 'number') return node?.children?.[step]
    return node?.children?.findLast(({ children }) => children?.[0]?.value === step)?.children?.[1]
  }, parseTree(text))
}

const endOf = ({ offset, length }: Node): number => offset + length
const splice = (text: string, from: number, to: number, by = ''): string => text.slice(0, from) + by + text.slice(to)

/** All between a container's brackets. */
export const insideOf = (text: string, container: Node): string =>
  text.slice(container.offset + 1, endOf(container) - 1)

export function withInside(text: string, container: Node, inside: string): string {
  return splice(text, container.offset + 1, endOf(container) - 1, inside)
}

/** Adds a last element to an array, or with `key` a last member to an object, laid out like its neighbours. */
export function append(text: string, container: Node, value: unknown, key?: string): string {
  const newline = /\r\n|\n|\r/.exec(text)?.[0] ?? '\n'
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  '
  const last = container.children?.at(-1)
  const inline = last ? !/[\r\n]/.test(text.slice(container.offset, last.offset)) : isOneLine(text, container)
  const margin = last ? marginAt(text, last.offset) : marginAt(text, container.offset) + unit

  const label = key === undefined ? '' : `${JSON.stringify(key)}:${inline ? '' : ' '}`
  const item = inline
    ? label + JSON.stringify(value)
    : `\n${label}${JSON.stringify(value, null, unit)}`.replaceAll('\n', newline + margin)
  if (last) return splice(text, endOf(last), endOf(last), `,${item}`)
  const comments = insideOf(text, container).trimEnd()
  return withInside(text, container, comments + (inline ? item : item + newline + marginAt(text, container.offset)))
}

/** Takes out a value, with its key if it has one. It must not be the only one in its container. */
export function without(text: string, value: Node): string {
  const item = value.parent?.type === 'property' ? value.parent : value
  const siblings = item.parent?.children ?? []
  const before = siblings[siblings.indexOf(item) - 1]
  return before ? splice(text, endOf(before), endOf(item)) : splice(text, item.offset, (siblings[1] as Node).offset)
}

/**
 * Whether an empty container should stay on one line. A file that is only `{}` does not count as written on one line.
 */
const isOneLine = (text: string, empty: Node): boolean => !!empty.parent && !/[\r\n]/.test(text.trim())

function marginAt(text: string, offset: number): string {
  const start = Math.max(text.lastIndexOf('\n', offset), text.lastIndexOf('\r', offset)) + 1
  return /^[ \t]*/.exec(text.slice(start, offset))?.[0] ?? ''
}
