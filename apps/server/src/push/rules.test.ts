import { expect, test } from 'vitest'
import { defaultPreferences, limits } from '#protocol'
import { noise } from '../../test/calls.ts'
import { parseEndpoint } from './endpoints.ts'
import { pushMessage } from './message.ts'
import { quietUntil } from './quiet.ts'
import { interpret } from './rules.ts'
import { vapidSubject } from './vapid.ts'

test.each([
  'https://fcm.googleapis.com/fcm/send/a',
  'https://jmt17.google.com/fcm/send/a',
  'https://updates.push.services.mozilla.com/wpush/v2/a',
  'https://WEB.push.apple.com:443/a',
  'https://wns2-par02p.notify.windows.com/w/?token=a',
  'http://127.0.0.1:8080/a',
])('%s is a push endpoint', (endpoint) => {
  expect(parseEndpoint(endpoint, ['http://127.0.0.1:8080']).href).toBe(new URL(endpoint).href)
})

test.each([
  'http://fcm.googleapis.com/a',
  'https://fcm.googleapis.com:8443/a',
  'https://fcm.googleapis.com.evil.example/a',
  'https://fcm.googleapis.com@evil.example/a',
  'https://user@fcm.googleapis.com/a',
  'https://evil.example\\@fcm.googleapis.com/a',
  'https://evil.example/.push.apple.com',
  'https://evilpush.apple.com/a',
  'http://127.0.0.1:8081/a',
  'blob:http://127.0.0.1:8080/a',
  '',
])('%j is no push endpoint', (endpoint) => {
  expect(() => parseEndpoint(endpoint, ['http://127.0.0.1:8080'])).toThrow(/push s/)
})

test('the VAPID subject is the public address only where Apple would accept that', () => {
  expect(vapidSubject('https://bell.example.com:8443')).toBe('https://bell.example.com')
  for (const url of [
    undefined,
    'http://bell.example.com',
    'https://localhost',
    'https://nas.local',
    'https://192.0.2.1',
    'https://[::1]',
  ]) {
    expect(vapidSubject(url)).toBe('mailto:nodbell@example.com')
  }
})

test('the largest preview fits a push under a long address, and gives way to one that is longer still', () => {
  const data = {
    type: 'event',
    push: noise(16),
    id: noise(16),
    urgency: 'normal',
    reminder: true,
    key: noise(113),
    preview: noise(limits.previewBytes + 28),
  }
  const carried = (length) =>
    JSON.parse(pushMessage(data, { app: `https://${'a'.repeat(length)}`, language: 'ja', lean: false })).notification
      .data
  expect(carried(253)).toEqual(data)
  expect(carried(500)).not.toHaveProperty('preview')
})

test.each([
  ['before they begin', '2027-01-02T20:59:00Z', undefined],
  ['from their first minute', '2027-01-02T21:00:30Z', '2027-01-03T06:00:00Z'],
  ['past midnight', '2027-01-03T05:59:59Z', '2027-01-03T06:00:00Z'],
  ['at their end', '2027-01-03T06:00:00Z', undefined],
  ['on the night when the clocks go forward', '2027-03-27T22:00:00Z', '2027-03-28T05:00:00Z'],
  ['in the hour that the clocks gave back', '2027-10-31T05:00:00Z', '2027-10-31T06:00:00Z'],
])('quiet hours of 22:00 to 07:00 in Berlin are right %s', (_, now, end) => {
  const preferences = { ...defaultPreferences, timeZone: 'Europe/Berlin', quietHours: { from: 22 * 60, to: 7 * 60 } }
  expect(quietUntil(preferences, Date.parse(now))).toBe(end && Date.parse(end))
})

test('Retry-After may be a date, and nonsense in it is ignored', () => {
  const now = Date.parse('2027-01-02T00:00:00Z')
  const pause = (retryAfter) =>
    interpret({ status: 429, retryAfter }, { attempts: 0, expiresAt: now + 1e7 }, now).dueAt - now
  expect(pause('Sat, 02 Jan 2027 00:05:00 GMT')).toBe(300_000)
  expect(pause('soon')).toBeLessThanOrEqual(1000)
})
