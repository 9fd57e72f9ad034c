import { expect, test } from 'vitest'
import { asDraft, filledIn, firstProblem } from './fields.ts'

const form = (field) => ({
  kind: 'form',
  server: 's',
  message: 'm',
  fields: [{ name: 'f', required: false, ...field }],
})

test.each([
  [{ type: 'integer' }, { typed: { 0: ' １２ ' } }, 12],
  [{ type: 'integer' }, { typed: { 0: '9007199254740991' } }, Number.MAX_SAFE_INTEGER],
  [{ type: 'number' }, { typed: { 0: '-00.10e3' } }, -100],
  [{ type: 'number', default: 0 }, {}, 0],
  [{ type: 'boolean', default: false }, {}, false],
  [{ type: 'boolean', default: true }, { picked: { 0: [] } }, null],
  [{ type: 'string', default: 'x' }, { typed: { 0: '' } }, null],
  [{ type: 'string', format: 'email' }, { typed: { 0: "o'neil@example.com" } }, "o'neil@example.com"],
  [{ type: 'string', format: 'date-time' }, { typed: { 0: '2030-12-31T09:00:00Z' } }, '2030-12-31T09:00:00Z'],
  [{ type: 'list' }, { typed: { 0: 'a\n\nb\n' } }, ['a', 'b']],
  [{ type: 'list', options: [{ value: 'a' }, { value: 'b' }], default: ['b'] }, {}, ['b']],
])('the field %j with the draft %j is sent as %j, and shown again as that', (field, draft, value) => {
  const decision = filledIn(form(field), draft)
  expect(decision).toEqual({ kind: 'fill', values: [value] })
  expect(firstProblem(form(field), draft)).toBeUndefined()
  expect(filledIn(form(field), asDraft(form(field), decision))).toEqual(decision)
})

test.each([
  [{ type: 'number' }, 'many', 'unfit'],
  [{ type: 'integer' }, '0x10', 'unfit'],
  [{ type: 'integer' }, '1234567890123456789', 'inexact'],
  [{ type: 'number' }, '0.12345678901234567891', 'inexact'],
  [{ type: 'number' }, '1e999', 'inexact'],
  [{ type: 'number' }, '1e-999', 'inexact'],
  [{ type: 'string', required: true }, ' ', 'missing'],
  [{ type: 'string', format: 'email' }, 'nobody', 'email'],
  [{ type: 'string', format: 'uri' }, 'example', 'uri'],
  [{ type: 'string', format: 'date' }, '2030-02-30', 'date'],
  [{ type: 'string', format: 'date-time' }, '2030-12-31 9am', 'date-time'],
])('the field %j refuses %j as %s', (field, typed, problem) => {
  expect(firstProblem(form(field), { typed: { 0: typed } })).toEqual({ name: 'f', problem })
})
