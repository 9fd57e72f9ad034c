import { plain, type Text } from './text.ts'

/** How a program reads its command line. */
export interface Syntax {
  /** The options that take a value, separated by spaces. */
  valued?: string
  /** Whether the first operand ends the options, as it does for a program that runs another. */
  ordered?: boolean
}

export interface CommandLine {
  /** Whether any of these options, separated by spaces, was given. A long one may have been abbreviated. */
  has(names: string): boolean
  /** The value of the first of these options that was given. */
  value(names: string): Text | undefined
  operands: Text[]
}

/** Reads arguments as getopt does, but accepts any option. */
export function readOptions(args: readonly Text[], { valued = '', ordered = false }: Syntax = {}): CommandLine {
  const takesValue = new Set(valued.split(' '))
  const given = new Map<string, Text>()
  const operands: Text[] = []
  let index = 0
  const next = (): Text => args[index++] ?? plain('')

  while (index < args.length && !(ordered && operands.length > 0)) {
    const word = next()
    const { value } = word
    if (value === '--') break
    if (value.startsWith('--')) {
      const [name = ''] = value.split(/[= ]/, 1)
      const separate = name === value && takesValue.has(name)
      given.set(name, separate ? next() : { ...word, value: value.slice(name.length + 1) })
    } else if (value.startsWith('-') && value !== '-') {
      for (let at = 1; at < value.length; at++) {
        const name = `-${value[at]}`
        if (takesValue.has(name)) {
          given.set(name, at + 1 < value.length ? { ...word, value: value.slice(at + 1) } : next())
          break
        }
        given.set(name, word)
      }
    } else operands.push(word)
  }

  const find = (names: string): Text | undefined => {
    const wanted = names.split(' ')
    for (const [name, text] of given) {
      if (wanted.some((full) => (name.startsWith('--') ? full.startsWith(name) : full === name))) return text
    }
    return undefined
  }
  return { has: (names) => find(names) !== undefined, value: find, operands: operands.concat(args.slice(index)) }
}
