import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import fc from 'fast-check'
import { afterAll, expect, test } from 'vitest'
import { KiB } from '#protocol'
import { withRegularFile } from '../../system/regular-file.ts'
import { type Row, rowsBefore, rowsFrom } from './json-lines.ts'

const folder = mkdtempSync(join(tmpdir(), 'nodbell-lines-'))
afterAll(() => rmSync(folder, { recursive: true }))

async function readBothWays(text: string): Promise<Row[]> {
  const path = join(folder, 'rows.jsonl')
  writeFileSync(path, text)
  const [forward, backward]: [Row[], Row[]] = [[], []]
  await withRegularFile(path, async (file, size) => {
    for await (const row of rowsFrom(file, 0, size)) forward.push(row)
    for await (const row of rowsBefore(file, size)) backward.unshift(row)
  })
  const outline = ({ start, end, value }: Row): unknown[] => [start, end, Object.keys(value ?? {})]
  expect(backward.map(outline)).toEqual(forward.map(outline))
  return forward
}

test('rows of any length are read alike from both ends, and a half-written last one is left', async () => {
  const length = fc.oneof(fc.nat(50), fc.integer({ min: 256 * KiB - 25, max: 256 * KiB - 10 }), fc.nat(600 * KiB))
  const property = fc.asyncProperty(fc.array(length, { maxLength: 6 }), length, async (lengths, unfinished) => {
    const lines = lengths.map((each, n) => `${JSON.stringify({ text: 'x'.repeat(each), n })}\n`)
    const rows = await readBothWays(lines.join('') + '7'.repeat(unfinished))
    expect(rows.map(({ start, end }) => end - start)).toEqual(lines.map(({ length }) => length))
    expect(rows.map(({ value }) => (value as { n: number }).n)).toEqual([...lengths.keys()])
  })
  await fc.assert(property, { seed: 1, numRuns: 40 })
})

test('a long string is cut between two characters, and what follows it is kept', async () => {
  for (const shift of Array(16).keys()) {
    const text = 'x'.repeat(shift) + '語\u0001"\\😀'.repeat(40_000)
    const [row] = await readBothWays(`${JSON.stringify({ text, id: 'last' })}\n`)
    const value = row?.value as { text: string; id: string }
    expect([value.id, value.text.at(-1), text.startsWith(value.text.slice(0, -1))]).toEqual(['last', '…', true])
  }
})

test('a row of very many small parts keeps its beginning', async () => {
  const [row] = await readBothWays(
    `${JSON.stringify({ id: 'first', patch: [{ lines: Array(500_000).fill('+[a') }] })}\n`,
  )
  expect(row?.value).toMatchObject({ id: 'first', patch: [{}] })
})
