import { expect, test } from 'vitest'
import { timesOf, withPage, withPiece } from './transcript.ts'

const entries = (ids: string, text = '') => [...ids].map((id) => ({ kind: 'text', id, text }))
const idsOf = (transcript) => transcript.entries.map(({ id }) => id).join('')
const first = withPiece(undefined, { seq: 0, entries: entries('cd'), before: 'c', streaming: 'Hel' })

test('a piece replaces known entries in place, adds the rest, and keeps what it does not mention', () => {
  const next = withPiece(first, { seq: 1, entries: entries('ec', 'new') })
  expect(next.entries.map(({ id, text }) => id + text)).toEqual(['cnew', 'd', 'enew'])
  expect(next).toMatchObject({ before: 'c', streaming: 'Hel' })
})

test('a watch that starts again keeps earlier pages only if they leave no hole', () => {
  const paged = withPage(first, 'c', { entries: entries('ab') })
  const joined = withPiece(paged, { seq: 0, entries: entries('de'), before: 'd' })
  expect([idsOf(joined), joined.before, joined.streaming]).toEqual(['abcde', undefined, ''])
  const apart = withPiece(paged, { seq: 0, entries: entries('fg'), before: 'f' })
  expect([idsOf(apart), apart.before]).toEqual(['fg', 'f'])
  expect(withPage(apart, 'c', { entries: entries('ab') })).toBe(apart)
})

test('entries keep their order when their times are missing or go back', () => {
  expect(timesOf([{}, { at: 5 }, { at: 3 }, {}, { at: 9 }])).toEqual([5, 5, 5, 5, 9])
})
