import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { api, limits, Subject } from '#protocol'
import { readSettings, settingsTable } from '../../apps/server/src/system/settings.ts'
import { repository } from '../rigs/programs.ts'
import { builtRelay } from '../rigs/relay.ts'
import { createSandbox } from '../rigs/sandbox.ts'
import { codeIn, pages, read, rows, section } from './pages.ts'

const REFERENCE = 'docs/reference.md'
const flagsIn = (text) => [...new Set(text.match(/(?<![\w-])--[a-z][\w-]*/g))].sort()
const listed = (help) => [...help.matchAll(/^ {2}([a-z][\w-]*(?: list| remove)?) /gm)].map(([, name]) => name)

let sandbox
beforeAll(async () => {
  sandbox = await createSandbox()
})
afterAll(() => sandbox.stop())
const printedBy = async (...args) => (await sandbox.nodbell(args)).stdout

test("the reference has each of the client's commands, with exactly the options of its --help", async () => {
  const commands = listed(await printedBy('--help'))
  expect([...read(REFERENCE).matchAll(/^### `(.+)`$/gm)].map(([, name]) => name)).toEqual(commands)
  for (const name of commands) {
    const [, options = ''] = (await printedBy(name, '--help')).split('\nOptions:\n')
    expect(flagsIn(section(REFERENCE, `\`${name}\``)), name).toEqual(flagsIn(options))
  }
})

test("it has each of the client's settings with its default, and each recipe", async () => {
  const settings = (await printedBy('config'))
    .trimEnd()
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
  expect(rows(section(REFERENCE, '`config`')).map(([name, value]) => codeIn(name + value))).toEqual(settings)
  expect(rows(section(REFERENCE, '`recipe`')).flatMap(([name]) => codeIn(name))).toEqual(
    listed(await printedBy('recipe', 'list')),
  )
})

test("it has each of the relay's commands, and each setting with its default", async () => {
  const documented = rows(section(REFERENCE, 'The relay: `nodbell-relay`'))
  const [settings, commands] = [true, false].map((wanted) =>
    documented.filter(([name]) => /^`[A-Z]/.test(name) === wanted),
  )
  const help = (await sandbox.run(process.execPath, [builtRelay, '--help'])).stdout
  expect(commands.flatMap(([names]) => codeIn(names)).map((name) => name.replace(/ [A-Z]+$/, ''))).toEqual(listed(help))
  const defaults = readSettings({ HOME: '/home' })
  expect(settings.map(([name, value]) => [codeIn(name)[0], codeIn(value).join().replace('~', '/home')])).toEqual(
    Object.keys(settingsTable).map((name) => [name, String(defaults[name] ?? '')]),
  )
})

test('its limits are the ones in force', () => {
  const units = { bytes: 1, KiB: 2 ** 10, MiB: 2 ** 20, minutes: 60e3, hours: 3600e3, days: 86400e3 }
  const table = rows(section(REFERENCE, 'Limits'))
  expect(table.length).toBeGreaterThan(20)
  for (const [, values, names] of table) {
    const stated = values
      .split(', ')
      .map((value) => value.split(' '))
      .map(([count, unit]) => Number(count.replace(',', '')) * (units[unit] ?? 1))
    expect(stated, names).toEqual(codeIn(names).map((name) => limits[name]))
  }
})

test('the protocol page has each route with its access, and each kind of subject', () => {
  const routes = rows(section('docs/protocol.md', 'Routes')).filter(([route]) => /^`[A-Z]+ \//.test(route))
  expect(routes.map(([route, who]) => `${codeIn(route)} ${who}`)).toEqual(
    Object.values(api).map(({ method, path, access }) => `${method} ${path} ${access}`),
  )
  const kinds = rows(section('docs/protocol.md', 'Events')).flatMap(([kind]) => codeIn(kind))
  expect(kinds).toEqual(expect.arrayContaining(Subject.options.map(({ entries }) => entries.kind.literal)))
})

test.each(pages)('every link in %s leads to a file, and to a heading there', (page) => {
  const anchorsOf = (file) =>
    [...read(file).matchAll(/^#+ (.+)$/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\p{L}\p{N} -]/gu, '')
        .replaceAll(' ', '-'),
    )
  const links = [...read(page).matchAll(/(?:\]\(|src(?:set)?=")(?!https?:)([^)"]+)/g)].map(([, link]) => link)
  const broken = links.filter((link) => {
    const [path, anchor] = link.split('#')
    const file = path ? join(dirname(page), path) : page
    return !existsSync(join(repository, file)) || (anchor && !anchorsOf(file).includes(anchor))
  })
  expect(broken).toEqual([])
})
