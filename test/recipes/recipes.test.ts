import { existsSync, mkdirSync, statSync, symlinkSync, truncateSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { type Payload, payload } from '../rigs/payloads.ts'
import { repository } from '../rigs/programs.ts'
import { openWorkshop, put, read } from '../setup/workshop.ts'

async function openKitchen() {
  const workshop = await openWorkshop()
  const { sandbox } = workshop
  const run = (args: string[], input: Payload | string) =>
    sandbox.nodbell(['recipe', 'run', ...args], {
      input: typeof input === 'string' ? input : JSON.stringify({ ...input, cwd: sandbox.project }),
    })
  return { ...workshop, run, at: (path: string) => join(sandbox.project, path) }
}
const command = (text: string) => payload('PreToolUse.Bash', { tool_input: { command: text } })
const edit = (file_path: string) => payload('PostToolUse.Edit', { tool_input: { file_path } })

describe('recipe add', () => {
  test('replaces earlier options, shows them in the list, and is undone by remove', async () => {
    const { settings, nodbell } = await openKitchen()
    await nodbell(['recipe', 'add', 'protect', '--glob', 'old/**'])
    await nodbell(['recipe', 'add', ' Protect', '--glob', '*.sql'])
    expect(await nodbell(['recipe', 'list'])).toMatch(/protect .*\n +✓ added \(user\) '--glob=\*\.sql'\n +format/)
    expect(JSON.parse(read(settings)).hooks.PreToolUse).toMatchObject([{ hooks: [{ onFailure: 'block' }] }])
    await nodbell(['recipe', 'remove', 'protect'])
    expect(existsSync(settings)).toBe(false)
  })

  test('refuses what could not work, says why, and writes nothing', async () => {
    const { sandbox, settings, withClaude } = await openKitchen()
    for (const [args, message] of [
      ['guard', 'Update it to 2.1.295'],
      ['gaurd', 'There is no recipe "gaurd"'],
      ['audit --ask', 'audit does not take --ask'],
      ['remind', 'needs --text, --file or --command'],
      ['remind --file gone.md', 'There is no file "gone.md"'],
      ['audit --scope global', '"global" is not a scope'],
    ] as const) {
      const { code, stderr } = await sandbox.nodbell(['recipe', 'add', ...args.split(' ')], withClaude('2.1.99'))
      expect([code === 0, stderr]).toEqual([false, expect.stringContaining(message)])
    }
    expect(existsSync(settings)).toBe(false)
  })
})

test('guard says why it blocks, and decides nothing about other commands', async () => {
  const { run } = await openKitchen()
  expect(await run(['guard'], command('git push -f'))).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("remote's history"),
  })
  expect(await run(['guard'], command('$TOOL build'))).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('cannot be checked'),
  })
  const socket = payload('PreToolUse.Bash', { tool_name: 'Monitor', tool_input: { ws: { url: 'ws://localhost' } } })
  for (const input of [command('sudo cat .env'), socket])
    expect(await run(['guard'], input)).toMatchObject({ code: 0, stdout: '', stderr: '' })
})

test('guard and protect block when they cannot tell, and the others never do', async () => {
  const { run } = await openKitchen()
  for (const input of ['', payload('PreToolUse.Bash', { tool_input: { command: 7 } })]) {
    const results = await Promise.all(['guard', 'protect', 'format', 'audit'].map((name) => run([name], input)))
    expect(results.map(({ code }) => code)).toEqual([2, 2, 1, 1])
  }
  expect(await run(['guard', '--ask'], command('rm -r build'))).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('could not be asked'),
  })
})

describe('format', () => {
  test("uses the nearest set-up's own program, and leaves other files alone", async () => {
    const { sandbox, run, at } = await openKitchen()
    const calls = put(at('calls'))
    for (const program of ['node_modules/.bin/prettier', 'api/.venv/bin/ruff', '../bin/npx']) {
      put(at(program), `#!/bin/sh\nprintf '%s|' "\${0##*/}" "$@" >> '${calls}'\necho >> '${calls}'\n`, 0o755)
    }
    put(at('api/pyproject.toml'), '[tool.ruff]\n')
    put(at('not-installed/biome.json'), '{}')
    for (const path of ['a $(b).md', 'api/c.py', 'd.py', 'e.xyz', 'not-installed/f.ts', '../outside.ts']) {
      expect(await run(['format'], edit(put(at(path))))).toMatchObject({ code: 0, stdout: '', stderr: '' })
    }
    expect(read(calls).replaceAll(sandbox.project, '')).toBe(
      'prettier|--write|--ignore-unknown|/a $(b).md|\nruff|format|--force-exclude|/api/c.py|\n',
    )
  })

  test('leaves a file that does not parse as it is, and notes that in the log', async () => {
    const { sandbox, run, at } = await openKitchen()
    put(at('biome.json'), '{}')
    mkdirSync(at('node_modules/.bin'), { recursive: true })
    symlinkSync(join(repository, 'node_modules/.bin/biome'), at('node_modules/.bin/biome'))
    expect(await run(['format'], edit(put(at('a.ts'), 'if (')))).toMatchObject({ code: 0, stderr: '' })
    expect([read(at('a.ts')), read(join(sandbox.nodbellHome, 'log'))]).toEqual([
      'if (',
      expect.stringContaining('"biome" failed'),
    ])
  })
})

test('remind still gives the other parts when one cannot be had', async () => {
  const { run } = await openKitchen()
  const { code, stdout } = await run(
    ['remind', '--file=gone.md', '--command=exit 3', '--text=Use pnpm'],
    payload('SessionStart.clear'),
  )
  expect([code, stdout]).toEqual([0, expect.stringMatching(/Use pnpm.*no longer exists.*failed \(3\)/s)])
})

test('the audit log is private, keeps each record on one line, and rotates', async () => {
  const { sandbox, run } = await openKitchen()
  const log = join(sandbox.nodbellHome, 'audit.jsonl')
  await run(['audit'], payload('PostToolUse.Bash'))
  truncateSync(log, 10 * 2 ** 20)
  await run(['audit'], payload('PostToolUse.Bash', { tool_input: { command: 'a\nb' } }))
  expect(JSON.parse(read(log))).toMatchObject({ kind: 'command', command: 'a\nb' })
  expect([log, `${log}.1`].map((file) => statSync(file).mode & 0o777)).toEqual([0o600, 0o600])
})
