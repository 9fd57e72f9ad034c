import { expect, test } from 'vitest'
import { conversationKey, conversationsOf, summarize } from './conversations.ts'
import { eventOf, roster } from './fixtures.ts'

const notice = (kind, text = '', urgency = 'none') =>
  eventOf({ state: 'noted' }, { kind, text, request: false, urgency })
const summary = (thread, status, machine = 'm') => ({
  ...{ key: `${machine}.${thread}`, machine, thread },
  status: status && { link: 'l', at: 1, since: 1, context: {}, ...status },
})
const around = (changes = {}) => ({ roster, waiting: [], links: [{ id: 'l', machine: 'm' }], ...changes })
const stateOf = (one, changes) => conversationsOf([one], around(changes))[0].state

test("a machine cannot write into another's conversation by naming it", () => {
  expect(conversationKey(eventOf())).not.toBe(conversationKey(eventOf({ machine: 'other' })))
})

test.each(['working', 'idle', 'needs_you'])('%s is known only while its own link is online', (state) => {
  expect(stateOf(summary('t', { state }))).toBe(state)
  expect(stateOf(summary('t', { state }), { links: [] })).toBe('unknown')
  expect(stateOf(summary('t', { state }), { links: [{ id: 'l', machine: 'other' }] })).toBe('unknown')
  expect(stateOf(summary('t', { state }, 'gone'), { links: [{ id: 'l', machine: 'gone' }] })).toBe('unknown')
})

test.each(['ended', 'lost'])('%s stays known when its link has gone', (state) => {
  expect(stateOf(summary('t', { state }), { links: [] })).toBe(state)
})

test('a waiting request makes its conversation need the user, unless its machine is out of reach', () => {
  const working = summary('t', { state: 'working' })
  expect(stateOf(working, { waiting: [eventOf()] })).toBe('needs_you')
  expect(stateOf(working, { waiting: [eventOf({ reachable: false })], links: [] })).toBe('unknown')
})

test('without a status, a last prompt does not mean that the agent still works', () => {
  const from = (...events) => ({ ...summary('t'), ...summarize(events, events) })
  expect(stateOf(from(notice('working', 'Fix it')))).toBe('unknown')
  expect(stateOf(from(notice('working', 'Fix it'), notice('ended')))).toBe('ended')
})

test('those that need the user come first, and live ones before newer ones that have ended', () => {
  const all = [
    summary('ended', { state: 'ended', since: 9 }),
    summary('silent', { state: 'working', link: 'offline', at: 8 }),
    summary('idle', { state: 'idle', since: 2 }),
    summary('working', { state: 'working', since: 3 }),
    summary('t', { state: 'working' }),
  ]
  const order = conversationsOf(all, around({ waiting: [eventOf()] })).map(({ thread }) => thread)
  expect(order).toEqual(['t', 'working', 'idle', 'silent', 'ended'])
})

test('a conversation goes by its first prompt until it has a name', () => {
  const events = [notice('working'), notice('working', 'Fix it'), notice('working', 'And test it')]
  const titleWith = (status) =>
    conversationsOf([{ ...summary('t', status), ...summarize(events, events) }], around())[0].title
  expect([titleWith(), titleWith({ state: 'idle', title: 'Coupons' })]).toEqual(['Fix it', 'Coupons'])
})

test('a finished turn is unread until it is seen or the next prompt comes', () => {
  const finished = notice('finished', 'Done', 'normal')
  const isUnread = (...events) => summarize([], events).isUnread
  expect([isUnread(finished), isUnread(finished, notice('ended'))]).toEqual([true, true])
  expect([isUnread({ ...finished, seen: true }), isUnread(finished, notice('working'))]).toEqual([false, false])
})
