import fc from 'fast-check'
import { expect, test } from 'vitest'
import { colour } from './colours.ts'

const withRole = (line, role) => line.filter((span) => span.role === role).map(({ text }) => text)

test('colours never change, add or drop a character', () => {
  const marks = [
    '"',
    "'",
    '`',
    '/*',
    '*/',
    '#',
    '<',
    '&amp;',
    '\\',
    '+',
    '-',
    '@@',
    ' ',
    '\r',
    '\u202e',
    '😀',
    'if',
    '1',
  ]
  const line = fc.array(fc.constantFrom(...marks), { maxLength: 8 }).map((parts) => parts.join(''))
  const language = fc.constantFrom('a.ts', 'python', 'sh', 'x.html', 'Makefile', 'a.yml', 'rust', 'c')
  fc.assert(
    fc.property(fc.array(line, { maxLength: 6 }), language, fc.boolean(), (lines, hint, isDiff) => {
      const coloured = colour(lines, hint, isDiff)
      expect(coloured.map((spans) => spans.map(({ text }) => text).join(''))).toEqual(lines)
      expect(coloured.flat().filter(({ text }) => !text.isWellFormed())).toEqual([])
    }),
    { seed: 1, numRuns: 400 },
  )
})

test('a comment that a diff removes does not colour the line that replaces it', () => {
  const [, removed, added] = colour(['@@ -1 +1 @@', '-/* const a', '+const a = 1'], '/srv/shop/a.ts', true)
  expect(withRole(removed, 'comment')).toEqual(['/* const a'])
  expect(withRole(added, 'keyword')).toEqual(['const'])
})

test.each([
  ['an unknown language', ['a'], 'notes.unheard'],
  ['a name that every object has', ['a'], 'constructor'],
  ['a very long line', ['"'.repeat(5000)], 'js'],
])('%s stays plain', (_, lines, hint) => {
  expect(colour(lines, hint, false)).toBeUndefined()
})
