import { expect, test } from 'vitest'
import { optionDecision } from './option-decision.ts'

const subject = { kind: 'command', command: 'ls', directory: '/' }
const mode = { effect: 'mode', text: 'acceptEdits' }
const folder = { effect: 'directory', text: '/srv' }
const prefix = { effect: 'allow', text: 'Bash(ls *)', savedIn: 'settings.json' }
const tool = { effect: 'allow', text: 'Bash' }

test.each([
  [[mode, folder], 1],
  [[folder, mode, prefix], 2],
  [[tool, folder], 1],
  [[mode], 0],
])('of the rules %j, only number %i is adopted unless the user ticks more', (rules, index) => {
  expect(optionDecision({ subject, rules }, { mode: 'rules' })).toEqual({ kind: 'allow', rules: [index] })
})

test('an edit that changed nothing is not sent', () => {
  expect(optionDecision({ subject }, { mode: 'edit', command: 'ls' })).toEqual({ kind: 'allow' })
  expect(optionDecision({ subject }, { mode: 'edit' })).toEqual({ kind: 'allow' })
})
