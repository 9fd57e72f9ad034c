import { expect, test } from 'vitest'
import { fits } from '#protocol'
import { mainDecision } from './decisions.ts'

const form = (field) => ({
  subject: { kind: 'form', server: 's', message: 'm', fields: [{ name: 'f', required: false, ...field }] },
})

test.each([
  [{ type: 'integer' }, { typed: { 0: ' １２ ' } }, 12],
  [{ type: 'number', default: 0 }, {}, 0],
  [{ type: 'boolean', default: false }, {}, false],
  [{ type: 'boolean' }, {}, null],
  [{ type: 'string', default: 'x' }, { typed: { 0: '' } }, null],
  [{ type: 'list' }, { typed: { 0: 'a\n\nb\n' } }, ['a', 'b']],
  [{ type: 'list', options: [{ value: 'a' }, { value: 'b' }], default: ['b'] }, {}, ['b']],
])('the field %j with the draft %j is sent as %j', (field, draft, value) => {
  expect(mainDecision(form(field), draft)).toEqual({ kind: 'fill', values: [value] })
})

test('words in a number field are refused, not left out', () => {
  const body = form({ type: 'number' })
  expect(fits(body, mainDecision(body, { typed: { 0: 'many' } }))).toBe(false)
})

test('an edit that was cancelled or changed nothing is not sent', () => {
  const body = { subject: { kind: 'command', command: 'ls', directory: '/' } }
  expect(mainDecision(body, { command: 'rm' })).toEqual({ kind: 'allow' })
  expect(mainDecision(body, { mode: 'edit', command: 'ls' })).toEqual({ kind: 'allow' })
})
