import { expect, test } from 'vitest'
import { findCall } from './calls.ts'

const call = (id, at, summary) => ({ kind: 'tool', id, at, name: 'Any', summary, state: 'done' })
const entries = [
  call('old', 1000, 'make'),
  call('read', 59_000, './src/a.ts'),
  call('edit', 59_500, './src/a.ts'),
  call('plan', 59_600, '# Plan 1. Go'),
  call('later', 61_000, 'make'),
]

test.each([
  ['file', '/srv/shop/src/a.ts', 'edit'],
  ['file', '/srv/shop/lib/a.ts', undefined],
  ['plan', '# Plan\n\n1. Go\n', 'plan'],
  ['command', 'make', undefined],
  ['command', 'cat ./src/a.ts', undefined],
])('a request for the %s %j belongs to the call %s', (kind, text, id) => {
  expect(findCall({ kind, text, at: 60_000 }, entries)).toBe(id)
})
