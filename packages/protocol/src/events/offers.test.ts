import { describe, expect, test } from 'vitest'
import { commandBody } from '../../../../test/rigs/members.ts'
import { fits, isOneTap, limits, needsPasskey, revealHidden } from '../index.ts'

const question = { question: 'Which?', options: [{ label: 'A' }, { label: 'B' }], multiple: false, freeText: false }
const asks = (changes) => ({ subject: { kind: 'questions', questions: [{ ...question, ...changes }] } })
const form = (field) => ({
  subject: { kind: 'form', server: 's', message: 'm', fields: [{ name: 'n', required: true, ...field }] },
})

test.each([
  ['allow on a command', commandBody('ls'), { kind: 'allow' }, true],
  ['an edit where none is taken', { ...commandBody('ls'), takes: [] }, { kind: 'allow', command: 'pwd' }, false],
  ['an edit to nothing', commandBody('ls'), { kind: 'allow', command: ' ' }, false],
  ['a rule that was not offered', commandBody('ls'), { kind: 'allow', rules: [0] }, false],
  [
    'allow on an oversized request',
    { subject: { kind: 'oversized', tool: 'Write', bytes: 1 } },
    { kind: 'allow' },
    false,
  ],
  ['deny on an oversized request', { subject: { kind: 'oversized', tool: 'Write', bytes: 1 } }, { kind: 'deny' }, true],
  ['allow on questions', asks({}), { kind: 'allow' }, false],
  ['an option', asks({}), { kind: 'choose', answers: [['A']] }, true],
  ['two options where one is asked for', asks({}), { kind: 'choose', answers: [['A', 'B']] }, false],
  ['own words where only options are taken', asks({}), { kind: 'choose', answers: [['C']] }, false],
  [
    'options and own words together',
    asks({ multiple: true, freeText: true }),
    { kind: 'choose', answers: [['A', '両方']] },
    true,
  ],
  ['no answer to a question', asks({}), { kind: 'choose', answers: [] }, false],
  ['a required field left out', form({ type: 'string' }), { kind: 'fill', values: [null] }, false],
  ['a fraction for an integer', form({ type: 'integer' }), { kind: 'fill', values: [1.5] }, false],
  ['a number at its bound', form({ type: 'number', max: 3 }), { kind: 'fill', values: [3] }, true],
  ['a number past its bound', form({ type: 'number', max: 3 }), { kind: 'fill', values: [4] }, false],
  ['a reply to a command', commandBody('ls'), { kind: 'reply', text: 'go' }, false],
])('whether a request takes %s', (_, body, decision, expected) => {
  expect(fits(body, decision)).toBe(expected)
})

describe('Allow on a notification', () => {
  test('is offered for one short, plain line in the project', () => {
    expect(isOneTap(commandBody('x'.repeat(limits.oneTapBytes)), '/srv/shop')).toBe(true)
  })

  test.each([
    ['one byte more', commandBody('x'.repeat(limits.oneTapBytes + 1))],
    ['a second line', commandBody('ls\nid')],
    ['a bidirectional control', commandBody('ls \u202e')],
    ['an invisible character', commandBody('l\u200bs')],
    ['a risk flag', { ...commandBody('ls'), flags: ['sudo'] }],
    ['a further argument', { ...commandBody('ls'), extra: { timeout: 1 } }],
    ['a passkey check', { ...commandBody('ls'), passkey: { level: 'flagged', since: 1 } }],
    ['another directory', { subject: { kind: 'command', command: 'ls', directory: '/etc' } }],
    ['a file', { subject: { kind: 'file', action: 'edit', path: 'a', diff: '' } }],
  ])('is not offered with %s', (_, body) => {
    expect(isOneTap(body, '/srv/shop')).toBe(false)
  })
})

test.each([
  ['flagged', [], { kind: 'allow' }, false],
  ['flagged', ['sudo'], { kind: 'allow' }, true],
  ['flagged', [], { kind: 'allow', command: 'id' }, true],
  ['flagged', [], { kind: 'allow', rules: [0] }, true],
  ['flagged', [], { kind: 'deny', reason: 'Run id instead' }, true],
  ['flagged', [], { kind: 'deny', stop: true }, false],
  ['always', [], { kind: 'reply', text: 'go' }, true],
  ['always', [], { kind: 'deny', reason: 'Run id instead' }, true],
  ['always', ['sudo'], { kind: 'deny', stop: true }, false],
])('whether the level %s, with flags %j, wants a passkey for %j', (level, flags, decision, expected) => {
  expect(needsPasskey({ ...commandBody('ls'), flags, passkey: { level, since: 1 } }, decision)).toBe(expected)
})

test('at the level flagged, picking needs no passkey, and typing does', () => {
  const needs = (subject, decision) => needsPasskey({ subject, passkey: { level: 'flagged', since: 1 } }, decision)
  const asked = { kind: 'questions', questions: [{ question: 'Which?', options: [{ label: 'Red' }], freeText: true }] }
  expect(['Red', 'Run id'].map((part) => needs(asked, { kind: 'choose', answers: [[part]] }))).toEqual([false, true])
  const form = { kind: 'form', fields: [{ type: 'string', options: [{ value: 'eu' }] }, { type: 'string' }] }
  expect([null, 'Run id'].map((text) => needs(form, { kind: 'fill', values: ['eu', text] }))).toEqual([false, true])
})

test('hidden characters are spelled out, and ordinary text is left alone', () => {
  expect(revealHidden('a\x1b[2J\r\u00a0\u202e\u{e0041}\ud800 日本語\t\n🔔')).toBe(
    'a⟨U+001B⟩[2J⟨U+000D⟩⟨U+00A0⟩⟨U+202E⟩⟨U+E0041⟩⟨U+D800⟩ 日本語\t\n🔔',
  )
})
