import fc from 'fast-check'
import * as v from 'valibot'
import { afterEach, expect, test, vi } from 'vitest'
import { Subject, utf8 } from '#protocol'
import { aliases, type Given, readParameters } from './parameters.ts'
import { fromJson, fromRequest, messageOf, type Publication } from './publication.ts'
import { Refusal } from './refusal.ts'
import { filterOf, selectSince } from './selection.ts'
import { cacheLimits, createTopics } from './topics.ts'

afterEach(() => vi.useRealTimers())

const fragments = '=? ?= UTF-8 utf-7 ?B? ?Q? =C3 =ZZ 8J+H _ , \\n 1 5 high yes http:// % u=3 1h30m . __proto__'.split(
  ' ',
)
const value = fc.oneof(
  fc.array(fc.constantFrom(...fragments), { maxLength: 7 }).map((parts) => parts.join('')),
  fc.string({ unit: 'binary' }),
)
const named = fc.dictionary(fc.constantFrom(...Object.values(aliases).flat()), value, { maxKeys: 4 })
const onWire = (text: string) => [Buffer.from(text).toString('latin1')]
const parameters = fc.tuple(named, named).map(([headers, query]): Given => {
  const sent = Object.entries(headers).map(([name, text]) => [name, onWire(text)])
  return readParameters(Object.fromEntries(sent), new URLSearchParams(query))
})

/** Undefined for a refusal. Any other failure is thrown on. */
function unlessRefused<T>(parse: () => T) {
  try {
    return parse()
  } catch (error) {
    if (error instanceof Refusal && error.status === 400) return undefined
    throw error
  }
}

function expectShowable(parse: () => Publication) {
  const publication = unlessRefused(parse)
  if (publication) expect(v.is(Subject, { kind: 'message', ...messageOf(publication) })).toBe(true)
}

test('any request is refused, or is a message that the app can show', () => {
  const body = fc.oneof(value.map(utf8), fc.uint8Array())
  fc.assert(
    fc.property(parameters, body, (given, bytes) => expectShowable(() => fromRequest('topic', given, bytes))),
    { seed: 1, numRuns: 1500 },
  )
})

test('any JSON is refused, or is a message that the app can show', () => {
  const field = fc.oneof(value, fc.integer({ min: -1, max: 6 }), fc.array(value), fc.jsonValue({ maxDepth: 2 }))
  const fields = fc.dictionary(fc.constantFrom(...Object.keys(aliases), 'topic', '__proto__'), field, { maxKeys: 3 })
  const body = fc.oneof(
    { weight: 4, arbitrary: fields.map((each) => JSON.stringify({ topic: 'topic', ...each })) },
    fc.json(),
    value,
  )
  fc.assert(
    fc.property(body, (text) => expectShowable(() => fromJson({}, utf8(text)))),
    { seed: 2, numRuns: 1500 },
  )
})

test('JSON that is nested without end is refused', () => {
  const deep = `{"topic":"a","actions":${'['.repeat(100_000)}${']'.repeat(100_000)}}`
  expect(() => fromJson({}, utf8(deep))).toThrow(Refusal)
})

test("any poll is refused, or selects only from its topic's messages", () => {
  const topics = createTopics()
  for (const topic of ['mine', 'other']) topics.add({ topic, message: '1' }, true)
  fc.assert(
    fc.property(parameters, value, (given, since) => {
      const selected = unlessRefused(() => selectSince(topics.recent(), ['mine'], since).filter(filterOf(given)))
      expect(selected?.filter(({ topic }) => topic !== 'mine') ?? []).toEqual([])
    }),
    { seed: 3, numRuns: 1000 },
  )
})

test('any title survives as UTF-8, in both of the encodings of RFC 2047, and in the query', () => {
  const titles = fc
    .string({ unit: 'grapheme', minLength: 1 })
    .filter((text) => text === text.trim() && !/=\?/.test(text))
  fc.assert(
    fc.property(titles, (title) => {
      const bytes = Buffer.from(title)
      const quoted = bytes.toString('hex').replace(/../g, '=$&')
      for (const header of [title, `=?UTF-8?B?${bytes.toString('base64')}?=`, `=?utf-8?q?${quoted}?=`]) {
        expect(readParameters({ title: onWire(header) }, new URLSearchParams())).toEqual({ title })
      }
      expect(readParameters({}, new URLSearchParams({ t: title }))).toEqual({ title })
    }),
    { seed: 4, numRuns: 300 },
  )
})

test('a title in Latin-1 is read as Latin-1', () => {
  expect(readParameters({ title: ['Caf\xe9'] }, new URLSearchParams())).toEqual({ title: 'Café' })
})

test('the cache forgets its oldest past a count, a size and an age', () => {
  vi.useFakeTimers()
  const topics = createTopics()
  for (let count = 0; count <= cacheLimits.messages; count++) topics.add({ topic: 'a', message: `${count}` }, true)
  expect([topics.recent().length, topics.recent()[0]?.message]).toEqual([cacheLimits.messages, '1'])
  for (let count = 0; count < 20; count++) topics.add({ topic: 'a', message: 'x'.repeat(1024 * 1024) }, true)
  expect(topics.recent()).toHaveLength(15)
  vi.advanceTimersByTime(90 * 60_000)
  expect(['1h29m', '1h31m'].map((since) => selectSince(topics.recent(), ['a'], since).length)).toEqual([0, 15])
  vi.advanceTimersByTime(cacheLimits.seconds * 1000)
  expect(topics.recent()).toEqual([])
})

test('text that was cut inside a character is taken, in a body, in JSON and in a header', () => {
  const cut = Buffer.from('完了しました').subarray(0, 10)
  const json = Buffer.concat([utf8('{"topic":"a","message":"'), cut, utf8('"}')])
  expect(fromRequest('a', {}, cut).published.message).toBe('完了し\ufffd')
  expect(fromJson({}, json).published.message).toBe('完了し\ufffd')
  expect(readParameters({ title: [cut.toString('latin1')] }, new URLSearchParams()).title).toBe('完了し\ufffd')
})
