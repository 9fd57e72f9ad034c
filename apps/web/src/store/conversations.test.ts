import { expect, test } from 'vitest'
import { byProject, conversationsOf, newsOf } from './conversations.ts'
import { eventOf, roster } from './fixtures.ts'

const notice = (kind, at, text = '', changes = {}) =>
  eventOf({ state: 'noted', ...changes }, { kind, at, text, request: false, urgency: 'none' })

test("a machine cannot write into another's conversation by naming its thread", () => {
  expect(conversationsOf([eventOf(), eventOf({ machine: 'other' })], roster)).toHaveLength(2)
})

test("a conversation follows the machine's clock, not the order of arrival", () => {
  const events = [notice('finished', 2, '', { createdAt: 1 }), notice('working', 1, 'Fix it', { createdAt: 2 })]
  expect(conversationsOf(events, roster)).toMatchObject([{ activity: 'done', prompt: 'Fix it' }])
})

test('work that resumes without a prompt keeps the earlier one', () => {
  expect(conversationsOf([notice('working', 1, 'Fix it'), notice('working', 2)], roster)).toMatchObject([
    { activity: 'working', prompt: 'Fix it' },
  ])
})

test('the project with a waiting conversation comes before one with newer events', () => {
  const groups = byProject(
    conversationsOf([notice('working', 9, '', { machine: 'busy', createdAt: 9 }), eventOf()], roster),
  )
  expect(groups.map(({ machine }) => machine)).toEqual(['m', 'busy'])
})

test('a new prompt makes a finished turn old news, but not a message', () => {
  const rang = (kind, at) => eventOf({ id: kind, state: 'noted' }, { kind, at, request: false, urgency: 'normal' })
  const events = [rang('message', 1), rang('finished', 2), notice('working', 3)]
  expect(newsOf(conversationsOf(events, roster), 4).map(({ id }) => id)).toEqual(['message'])
})
