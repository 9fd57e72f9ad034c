import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import fc from 'fast-check'
import { afterAll, expect, test, vi } from 'vitest'
import { recipeEntries } from '../../agents/claude/recipes.ts'
import { claude } from '../../agents/claude/setup.ts'
import { toHook } from './command-line.ts'
import { hooksIn } from './settings.ts'
import { setHooks } from './settings-file.ts'

const folder = mkdtempSync(join(tmpdir(), 'nodbell-settings-'))
const file = join(folder, 'settings.json')
vi.stubEnv('NODBELL_HOME', join(folder, "it's home"))
afterAll(() => rmSync(folder, { recursive: true }))

const ours = {
  hook: claude.entries('2.1.358').map((entry) => toHook(entry, 'user')),
  guard: recipeEntries('guard', ['recipe', 'run', 'guard'], 1000, true).map((entry) => toHook(entry, 'user', true)),
}
const add = (name: keyof typeof ours) => setHooks(file, (owner) => owner === name, ours[name])
const remove = (name: keyof typeof ours) => setHooks(file, (owner) => owner === name, [])
const read = () => readFileSync(file, 'utf8')

const hook = fc.record({
  type: fc.constant('command'),
  command: fc.oneof(fc.string({ unit: 'grapheme' }), fc.constant('nodbell hook')),
})
const group = fc.record({ matcher: fc.string(), hooks: fc.array(hook, { maxLength: 2 }) }, { requiredKeys: ['hooks'] })
const events = fc.dictionary(
  fc.constantFrom('Stop', 'PreToolUse', 'SessionEnd', 'Other'),
  fc.array(group, { maxLength: 2 }),
)
const settings = fc.record(
  { env: fc.jsonValue({ maxDepth: 1 }), hooks: events, model: fc.string() },
  { requiredKeys: [] },
)
const gap = fc.constantFrom('', ' ', '\n', '\r\n\t', '\n\n  ')
const files = fc
  .tuple(
    settings,
    fc.constantFrom('', '  ', '    ', '\t'),
    fc.constantFrom('\n', '\r\n'),
    fc.constantFrom('', '\ufeff'),
    gap,
    fc.option(fc.infiniteStream(gap)),
  )
  .map(([value, indent, newline, bom, end, gaps]) => {
    const tidy = JSON.stringify(value, null, indent).replaceAll('\n', newline)
    return (
      bom + (gaps ? tidy.replace(/"(?:\\.|[^"\\])*"|[[\]{},:]/g, (token) => token + gaps.next().value) : tidy) + end
    )
  })

test('adding hooks and removing them, in any order, gives back any settings file byte for byte', async () => {
  await fc.assert(
    fc.asyncProperty(
      files,
      fc.shuffledSubarray(['hook', 'guard'] as const, { minLength: 2 }),
      async (original, order) => {
        writeFileSync(file, original)
        expect([await add('hook'), await add('guard'), await add('hook')]).toEqual([true, true, false])
        const [before, after] = [original, read()].map((text) =>
          hooksIn(text.replace('\ufeff', '')).map(({ hook }) => hook),
        )
        expect(after).toEqual(
          expect.arrayContaining([...(before ?? []), ...[...ours.hook, ...ours.guard].map(({ hook }) => hook)]),
        )
        for (const name of order) await remove(name)
        expect(read()).toBe(original)
      },
    ),
    { seed: 3, numRuns: 150 },
  )
})

test.each([
  '',
  '\n',
  '\ufeff',
  '{}',
  '{}\n',
  '{ }',
  '{"hooks":{}}',
  '{"hooks":{"Stop":[\n]}}',
  '{"hooks":{"Stop":[]},"hooks":{}}',
])('%j takes the hooks, and comes back as it was', async (original) => {
  writeFileSync(file, original)
  await add('hook')
  expect(hooksIn(read().replace('\ufeff', ''))).toHaveLength(ours.hook.length)
  await remove('hook')
  expect(read()).toBe(original)
})

test.each([
  ['\t', '\r\n'],
  ['    ', '\n'],
  ['', '\n'],
])('what is added is laid out like the rest, with the indent %j and the line end %j', async (indent, newline) => {
  const laidOut = (value: object) => JSON.stringify(value, null, indent).replaceAll('\n', newline) + newline
  writeFileSync(file, laidOut({ model: 'opus', hooks: { Stop: [{ hooks: [] }], SessionEnd: [] } }))
  await add('hook')
  expect(read()).toBe(laidOut(JSON.parse(read())))
})

test('a file that we made goes again, unless the user has put something in it', async () => {
  rmSync(file)
  await add('hook')
  await remove('hook')
  expect(existsSync(file)).toBe(false)

  await add('hook')
  const edited = JSON.parse(read())
  edited.hooks.Stop[0].hooks.push({ type: 'command', command: 'say done' })
  writeFileSync(file, JSON.stringify({ ...edited, model: 'opus' }))
  await remove('hook')
  expect(read()).toBe('{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"say done"}]}]},"model":"opus"}')
})

test('the hooks of another version are replaced, and still leave no trace', async () => {
  writeFileSync(file, '{ "hooks": { } }')
  setHooks(
    file,
    () => true,
    claude.entries('2.1.0').map((entry) => toHook(entry, 'project')),
  )
  await add('hook')
  expect(hooksIn(read())).toHaveLength(ours.hook.length)
  await remove('hook')
  expect(read()).toBe('{ "hooks": { } }')
})

test.each([
  ['{\r\n  "a": 1,\r\n}', 'line 2, column 9: JSON allows no comma'],
  ['\ufeff{ // mine\n}', 'line 1, column 3: JSON allows no comments'],
  ['{\n  "a": 1\n  "b": 2\n}', 'line 3, column 3: this is not valid JSON'],
  ['{} {}', 'line 1, column 4'],
  ['[]', 'must be a JSON object'],
  ['{"hooks": []}', 'line 1, column 11'],
  ['{"hooks": {"Stop": {}}}', '"hooks.Stop" must be a list'],
  [Buffer.from('\ufeff{}', 'utf16le'), 'not in UTF-8'],
  ['{"a":'.repeat(100_000), 'nested too deeply'],
])('a file that cannot be edited is left alone, and the error says why (%#)', async (original, message) => {
  writeFileSync(file, original)
  await expect(add('hook')).rejects.toThrow(message)
  expect(readFileSync(file).equals(Buffer.from(original))).toBe(true)
})
