import { expect, test } from 'vitest'
import { outcomeText } from './outcome-text.ts'

test.each([
  ['plan', { kind: 'allow', rules: [0] }, undefined, 'Approved on Phone'],
  ['plan', { kind: 'deny', reason: 'Smaller steps' }, undefined, 'Sent back on Phone'],
  ['questions', { kind: 'deny' }, undefined, 'Declined on Phone'],
  ['form', { kind: 'deny' }, undefined, 'Declined on Phone'],
  ['command', { kind: 'deny', stop: true }, undefined, 'Denied and stopped on Phone'],
  ['command', { kind: 'deny', stop: true }, 'not_stopped', 'Denied on Phone · The turn was not stopped'],
])('a %s that was answered with %j (%s) reads "%s"', (kind, decision, reason, detail) => {
  const event = { preview: { kind }, answer: { decision }, receipt: { state: 'delivered', reason } }
  expect(outcomeText(event, 'delivered', () => 'Phone').detail).toBe(detail)
})
