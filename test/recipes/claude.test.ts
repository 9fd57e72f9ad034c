// Each recipe under the real Claude Code. Whatever a guard is to stop here would be harmless: it names only the sandbox.
import { existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { claudeIn } from '../rigs/claude.ts'
import { bash, startModel, tool } from '../rigs/model.ts'
import { repository } from '../rigs/programs.ts'
import { openWorkshop, put, read } from '../setup/workshop.ts'

/** An agent that needs nobody's permission, so that only a recipe can stop it. */
async function agentWith(...recipes: string[][]) {
  const [workshop, model] = await Promise.all([openWorkshop(), startModel()])
  onTestFinished(model.stop)
  const { sandbox, settings, nodbell } = workshop
  put(settings, JSON.stringify({ permissions: { allow: ['Bash', 'Write', 'Edit'] } }))
  for (const recipe of recipes) await nodbell(['recipe', 'add', ...recipe])
  return { ...workshop, model, claude: claudeIn(sandbox, model), at: (path: string) => join(sandbox.project, path) }
}
const write = (file_path: string, content = 'x') => tool('Write', { file_path, content })

test('guard stops destructive commands and tells the model why, and still blocks once the client is deleted', async () => {
  const { sandbox, model, claude, at } = await agentWith(['guard'])
  const kept = put(at('build/kept'))
  const build = at('build')
  const destructive = [
    `rm -r -f ${build}`,
    `bash -c '/bin/rm -Rf ${build}'`,
    `echo ${build} | xargs rm -rf`,
    `echo "$(rm -rf ${build})"`,
  ]
  const deleteClient = () => {
    rmSync(join(sandbox.nodbellHome, 'bin'), { recursive: true })
    return bash(`rm -r ${build}`)
  }
  await claude.print(model.script(...destructive.map((line) => bash(line)), bash('echo "rm -rf"'), deleteClient))

  const blocked = { isError: true, text: expect.stringContaining('deletes files recursively') }
  expect(model.toolResults).toMatchObject([
    ...destructive.map(() => blocked),
    { isError: false, text: 'rm -rf' },
    { isError: true },
  ])
  expect(existsSync(kept)).toBe(true)
})

test("protect stops edits of its files, and format runs the project's formatter on the others", async () => {
  const { model, claude, at } = await agentWith(
    ['protect', '--glob', '*.sql', '--scope', 'project'],
    ['format', '--scope', 'local'],
  )
  put(at('biome.json'), '{}')
  mkdirSync(at('node_modules/.bin'), { recursive: true })
  symlinkSync(join(repository, 'node_modules/.bin/biome'), at('node_modules/.bin/biome'))
  const paths = ['.env', 'yarn.lock', 'db/one.sql', '.env.example', '.github/ci.yml'].map(at)
  await claude.print(model.script(...paths.map((path) => write(path)), write(at('my app/a b.ts'), 'let  a=1')))

  expect(paths.map((path) => existsSync(path))).toEqual([false, false, false, true, true])
  expect(model.toolResults[0]?.text).toContain('it holds secrets')
  expect(read(at('my app/a b.ts'))).toBe('let a = 1;\n')
})

test('remind speaks after compaction, and not before', async () => {
  const { nodbell, model, claude, at } = await agentWith()
  put(at('my notes.md'), 'First draft')
  await nodbell([
    'recipe',
    'add',
    'remind',
    '--text',
    `It's "$HOME"; 日本語`,
    '--file',
    'my notes.md',
    '--command',
    'echo $((6 * 7)) tests',
  ])
  await claude.print(model.script('Hello.'))
  expect(model.told()).not.toContain('42 tests')

  put(at('my notes.md'), 'Ship on Friday')
  await claude.print('/compact', { args: ['--continue'] })
  await claude.print(model.script('Hello again.'), { args: ['--continue'] })
  for (const part of [`It's "$HOME"; 日本語`, 'Ship on Friday', '42 tests']) expect(model.told()).toContain(part)
})

test('audit records the commands that ran, and changes of the settings', async () => {
  const { sandbox, settings, model, claude } = await agentWith(['audit'])
  const log = join(sandbox.nodbellHome, 'audit.jsonl')
  const changeSettings = async () => {
    put(settings, JSON.stringify({ ...JSON.parse(read(settings)), env: { CHANGED: '1' } }))
    await expect.poll(() => read(log)).toContain('"settings"')
    return 'Done.'
  }
  await claude.print(model.script(bash('echo one'), bash('ls missing'), changeSettings))
  expect(
    read(log)
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { kind: 'command', command: 'echo one', failed: false, directory: sandbox.project },
    { kind: 'command', command: 'ls missing', failed: true },
    { kind: 'settings', source: 'user_settings', file: settings },
  ])
})
