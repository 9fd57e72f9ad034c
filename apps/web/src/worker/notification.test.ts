import { expect, test } from 'vitest'
import { eventOf } from '../store/fixtures.ts'
import { eventNote } from './notification.ts'

const noteOf = (preview = {}, display = {}) =>
  eventNote('e', 'devbox', eventOf({}, preview).preview, {
    hideDetails: false,
    offersAllow: true,
    isReminder: false,
    ...display,
  })

test.each([
  [{}, {}, ['allow', 'deny']],
  [{ oneTap: false }, {}, ['deny']],
  [{}, { offersAllow: false }, ['deny']],
  [{}, { hideDetails: true }, ['deny']],
  [{ kind: 'finished', oneTap: false }, {}, []],
  [{ request: false }, {}, []],
])('the preview %j shown with %j has the buttons %j', (preview, display, actions) => {
  expect(noteOf(preview, display).actions.map(({ action }) => action)).toEqual(actions)
})

test('hidden details leave no word of the machine, the project or the request', () => {
  expect(JSON.stringify(noteOf({ text: 'secret' }, { hideDetails: true }))).not.toMatch(/devbox|shop|secret/)
})

test('warnings come first, and hidden characters are spelled out', () => {
  expect(noteOf({ text: 'sudo ls\u202e', flags: ['sudo', 'constructor'], oneTap: false })).toMatchObject({
    title: 'devbox / shop',
    body: '⚠ Runs as root · constructor\nsudo ls⟨U+202E⟩',
  })
})

test('a failure names its agent and its reason', () => {
  const preview = { kind: 'failed', request: false, title: 'rate_limit', text: '', context: { agent: 'Codex CLI' } }
  expect(noteOf(preview).body).toBe('Codex CLI · Failed · Rate limit reached')
})

test('an agent that was lost says what that means', () => {
  expect(noteOf({ kind: 'lost', request: false, text: '' }).body).toBe(
    'Lost · The agent went away in the middle of its work.',
  )
})
