import { expect, test } from 'vitest'
import { findCall } from './calls.ts'

const call = (name, summary, at = 59_500) => ({ kind: 'tool', id: `${at}`, at, name, summary, state: 'done' })
const find = (kind, text, ...entries) => findCall({ kind, text, at: 60_000, context: { project: 'shop' } }, entries)

test.each([
  ['file', '/srv/shop/src/a.ts', call('Edit', './src/a.ts')],
  ['file', '/etc/hosts', call('Write', '/etc/hosts')],
  ['plan', '# Plan\n\n1. Go\n', call('ExitPlanMode', '# Plan 1. Go')],
  ['command', 'make', call('Bash', 'make')],
])('a request for the %s %j belongs to the call just before it', (kind, text, own) => {
  expect(find(kind, text, { ...own, id: 'earlier', at: 59_000 }, own, { ...own, id: 'later', at: 61_000 })).toBe(own)
})

test.each([
  ['another tool', 'file', '/srv/shop/a.ts', [call('Read', './a.ts')]],
  ['a file of the same name elsewhere', 'file', '/etc/other/a.ts', [call('Edit', './a.ts')]],
  ['another command', 'command', 'make all', [call('Bash', 'make')]],
  ['a call of some seconds before', 'command', 'make', [call('Bash', 'make', 55_000)]],
  ['a call that another has followed', 'command', 'make', [call('Bash', 'make', 59_000), call('Bash', 'ls')]],
])('a request does not belong to %s', (_, kind, text, entries) => {
  expect(find(kind, text, ...entries)).toBeUndefined()
})
