import { expect, test } from 'vitest'
import { EventState } from '#protocol'
import { eventOf, roster } from './fixtures.ts'
import { merge, needsUser, statusOf } from './stored-event.ts'

const answer = { device: 'd', decision: { kind: 'allow' }, at: 1, hash: 'yes' }
const delivered = eventOf({ state: 'delivered', answer, receipt: { state: 'delivered', answer: 'yes', at: 2 } })

test("an answer is delivered only with the machine's receipt for that very answer", () => {
  expect(statusOf(delivered, roster)).toBe('delivered')
  expect(statusOf({ ...delivered, receipt: undefined }, roster)).toBe('sent')
  expect(statusOf({ ...delivered, answer: { ...answer, hash: 'other' } }, roster)).toBe('closed')
})

test("an answer is not shown as sent on the relay's word alone", () => {
  expect(statusOf(eventOf({ state: 'answered' }), roster)).toBe('closed')
})

test.each(EventState.options)('a final receipt stays when the relay later says %s', (state) => {
  const later = eventOf({ state, answer: { ...answer, hash: 'other' }, receipt: { state: 'waiting', at: 3 } })
  expect(statusOf(merge(delivered, later), roster)).toBe('delivered')
  expect(statusOf(merge(eventOf({ receipt: { state: 'withdrawn', at: 2 } }), later), roster)).toBe('withdrawn')
})

test('another event under a known id changes nothing', () => {
  const stored = eventOf()
  expect(merge(stored, eventOf({}, { body: 'other' }))).toBe(stored)
  expect(merge(stored, eventOf({ machine: 'other' }))).toBe(stored)
})

test("a removed machine's request cannot be answered", () => {
  expect(statusOf(eventOf({ machine: 'gone' }), roster)).toBe('removed')
})

test('what is urgent and open needs the user, and an offer to reply does not', () => {
  expect(needsUser(eventOf(), roster)).toBe(true)
  expect(needsUser(eventOf({ state: 'handed_back' }), roster)).toBe(true)
  expect(needsUser(eventOf({}, { kind: 'attention', request: false }), roster)).toBe(true)
  expect(needsUser(eventOf({}, { kind: 'finished', urgency: 'normal' }), roster)).toBe(false)
  expect(needsUser(delivered, roster)).toBe(false)
})
