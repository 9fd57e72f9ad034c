import fc from 'fast-check'
import { expect, test } from 'vitest'
import { renderMarkdown } from './markdown.tsx'

/** The text that the elements would show. A component with a `text` shows all of it, and a link its address. */
function textOf(node) {
  if (Array.isArray(node)) return node.map(textOf).join('')
  if (typeof node !== 'object' || !node) return typeof node === 'string' ? node : ''
  const { text = '', href = '', children } = node.props
  return text + textOf(children) + href
}

const marks = [
  ...['\n', '\n\n', ' ', '    ', '\t', '# ', '> ', '- ', '1. ', '- [x] ', '---', '===', '```', '~~~', '`', '*', '**'],
  ...['_', '~~', '[', '![', ']', '](', ']: ', ')', ' "', '"', '<', '>', '<!--', '-->', '<div>', '|', '\n|-|-|\n', '\\'],
]

test('no word of a plan is left out, whatever marks stand around it', () => {
  const pieces = fc.array(fc.option(fc.constantFrom(...marks), { freq: 3 }), { maxLength: 30, size: 'max' })
  fc.assert(
    fc.property(pieces, (picked) => {
      const parts = picked.map((mark, index) => mark ?? `w${index}w`)
      const shown = textOf(renderMarkdown(parts.join('')))
      expect(parts.filter((word, index) => picked[index] === null && !shown.includes(word))).toEqual([])
    }),
    { seed: 1, numRuns: 2000 },
  )
})

test.each([
  '3~5 and 10~20',
  'about ~5 to 10~ in ~/a and ~/b',
  'src/*.ts and lib/*.js',
  '*.ts and lib/*',
  'src/**/a.ts and lib/**/b.ts',
  '**/*.ts and docs/**',
  'pkg/__init__.py',
  'call __init__ on _private_',
  '2*3*4',
  String.raw`C:\_build\.env and \\server\share`,
  'app/[id](.)photo',
])('%s keeps every character', (text) => {
  expect(textOf(renderMarkdown(text))).toBe(text)
})

test.each([
  ['**Done.** See *this*, ~~not that~~ (**twice**).', 'Done. See this, not that (twice).'],
  ['これは**重要**です', 'これは重要です'],
  ['**src/a.ts**: fixed', 'src/a.ts: fixed'],
])('the marks in %s are formatting', (text, shown) => {
  expect(textOf(renderMarkdown(text))).toBe(shown)
})
