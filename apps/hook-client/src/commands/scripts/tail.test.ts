import fc from 'fast-check'
import { expect, test } from 'vitest'
import { createTail } from './tail.ts'

function lastLines(count: number, ...chunks: (string | Buffer)[]) {
  const tail = createTail(count)
  for (const chunk of chunks) tail.add(Buffer.from(chunk))
  return tail.lines()
}

test.each([
  ['colours', '\x1b[1;31mFAIL\x1b[0m a.ts\n', 'FAIL a.ts'],
  ['a progress bar', ' 10% #\r 55% ###\r100% ######\r\n', '100% ######'],
  ['a bar that moves the cursor', 'one\x1b[2K\x1b[1Gtwo\x1b[K', 'two'],
  ['a spinner', 'wait |\b/\b-\bok', 'wait ok'],
  ['a title and a link', '\x1b]0;my build\x07see \x1b]8;;https://example.com\x1b\\docs\x1b]8;;\x1b\\', 'see docs'],
  ['a bell and a zero byte', 'a\x07\0\tb\n\n\x1b[0m\n', 'a\tb'],
])('%s comes out as a terminal would leave it', (_, written, shown) => {
  expect(lastLines(5, written)).toEqual([shown])
})

test('a character that is split between two chunks is whole again', () => {
  const bytes = Buffer.from('完了')
  expect(lastLines(1, bytes.subarray(0, 4), bytes.subarray(4))).toEqual(['完了'])
})

test('a line without end is cut', () => {
  expect(lastLines(3, 'x'.repeat(3e6))).toEqual([`${'x'.repeat(497)}…`])
})

test('however long the output and however it is chunked, the last lines are its last lines', () => {
  const all = Array.from({ length: 100_000 }, (_, index) => `line ${index}`)
  const bytes = Buffer.from(all.join('\n'))
  const cuts = fc.array(fc.nat(bytes.length), { maxLength: 30, size: 'max' })
  fc.assert(
    fc.property(cuts, (offsets) => {
      const edges = [0, ...offsets.sort((a, b) => a - b)]
      const chunks = edges.map((start, index) => bytes.subarray(start, edges[index + 1]))
      expect(lastLines(200, ...chunks)).toEqual(all.slice(-200))
    }),
    { seed: 1, numRuns: 30 },
  )
})
