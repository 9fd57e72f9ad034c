import { chmodSync, existsSync, lstatSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { launcherScript } from '../../apps/hook-client/src/commands/install/launcher.ts'
import { builtClient } from '../rigs/sandbox.ts'
import { openWorkshop, put, read } from './workshop.ts'

const theirs =
  '\ufeff{\r\n\t"model":   "opus",\r\n\t"hooks": {\r\n\t\t"Stop": [{"hooks": [{"type": "command", "command": "echo \\u00e9"}]}]\r\n\t}\r\n}'
const usualPlaces = { NODBELL_HOME: undefined, XDG_DATA_HOME: undefined }

describe('install', () => {
  test("writes through a link, keeps the mode and others' bytes, repeats harmlessly, and is undone exactly", async () => {
    const { sandbox, settings, nodbell } = await openWorkshop()
    const real = put(join(sandbox.home, 'dotfiles/claude.json'), theirs)
    chmodSync(real, 0o664)
    symlinkSync('../dotfiles/claude.json', settings)

    expect(await nodbell(['install'])).toContain(`Installed the hooks for Claude Code in ${settings}`)
    const installed = read(real)
    expect(installed.startsWith(theirs.slice(0, theirs.indexOf(']\r\n')))).toBe(true)
    expect(installed).not.toMatch(/[^\r]\n/)
    expect(Object.keys(JSON.parse(installed.slice(1)).hooks).join(' ')).toBe(
      'Stop PermissionRequest Elicitation UserPromptSubmit PermissionDenied StopFailure Interrupt SessionEnd SessionStart Notification',
    )
    expect(await nodbell(['install'])).toContain('already')
    expect(read(real)).toBe(installed)

    await nodbell(['recipe', 'add', 'guard'])
    await nodbell(['uninstall'])
    expect(read(real)).toBe(theirs)
    expect([lstatSync(settings).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([true, 0o664])
    expect(readdirSync(dirname(real))).toEqual(['claude.json'])
  })

  test('loses no entry when it runs at once with other edits', async () => {
    const { settings, nodbell } = await openWorkshop()
    const recipes = ['guard', 'protect', 'audit', 'format']
    // A long file takes long enough to edit that the edits overlap.
    put(settings, JSON.stringify({ permissions: { allow: Array(3000).fill('Bash(ls)') } }))
    await Promise.all([['install'], ...recipes.map((name) => ['recipe', 'add', name])].map((args) => nodbell(args)))
    for (const text of ['PermissionRequest', ...recipes]) expect(read(settings).includes(text), text).toBe(true)
  })

  test('does not take over the launcher of another installation in the same home', async () => {
    const { sandbox, nodbell } = await openWorkshop()
    await nodbell(['install'], { env: usualPlaces })
    const usual = join(sandbox.home, '.local/share/nodbell/bin/nodbell')
    const before = read(usual)
    expect(await sandbox.nodbell(['install', '--scope', 'project'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('--scope local'),
    })
    expect(read(usual)).toBe(before)
  })

  test('says when it has replaced another version of the client, and only then', async () => {
    const { sandbox, nodbell } = await openWorkshop()
    const other = put(join(sandbox.dir, 'other.cjs'), `${read(builtClient)}\n`)
    expect((await sandbox.run('node', [other, 'install'])).stdout).toMatch(/^Installed/)
    expect(await nodbell(['install'])).toMatch(/now run this nodbell, version \d/)
    expect(await nodbell(['install'])).not.toContain('now run')
  })

  test('leaves an invalid file alone, and names its line and column', async () => {
    const { sandbox, settings } = await openWorkshop()
    put(settings, '{\n  "model": "opus",\n}')
    for (const command of ['install', 'uninstall']) {
      expect(await sandbox.nodbell([command])).toMatchObject({
        code: 1,
        stderr: expect.stringContaining(`${settings}, line 2, column 18`),
      })
    }
    expect(read(settings)).toBe('{\n  "model": "opus",\n}')
  })

  test('gives an older or an absent agent no event that it might not know', async () => {
    const { sandbox, settings, nodbell, withClaude } = await openWorkshop()
    await nodbell(['install'], withClaude('2.1.9'))
    expect(read(settings)).not.toMatch(/Interrupt|StopFailure|Elicitation/)
    expect(await nodbell(['install'], { env: { PATH: sandbox.project } })).toContain('was not found')
    expect(read(settings)).toContain('StopFailure')
    expect(read(settings)).not.toContain('Interrupt')
  })

  test("in the project scope names no one's home, and does nothing for someone without the client", async () => {
    const { sandbox, nodbell, commandOf } = await openWorkshop()
    const cwd = join(sandbox.project, 'src')
    for (const folder of [cwd, join(sandbox.project, '.git')]) mkdirSync(folder)
    const shared = join(sandbox.project, '.claude/settings.json')
    await nodbell(['install', '--scope', 'project'], { cwd })
    expect(read(shared)).not.toContain(sandbox.dir)

    const call = (env) => sandbox.run('/bin/sh', ['-c', commandOf('Stop', shared)], { input: 'junk', env })
    expect(await call({ HOME: sandbox.project })).toMatchObject({ code: 0, stdout: '', stderr: '' })
    expect(existsSync(join(sandbox.nodbellHome, 'log'))).toBe(false)
    await call({})
    expect(read(join(sandbox.nodbellHome, 'log'))).toContain('JSON')

    expect(await nodbell(['uninstall'])).toContain('nodbell uninstall --scope project')
    await nodbell(['uninstall', '--scope', 'project'], { cwd })
    expect(existsSync(dirname(shared))).toBe(false)
  })

  test.each([
    [['user', 'project'], usualPlaces],
    [['user', 'project'], {}],
    [['project', 'user'], {}],
  ])('uses one command in the scopes %j, which the agent then runs once', async (scopes, env) => {
    const { sandbox, nodbell, commandOf } = await openWorkshop()
    for (const scope of scopes) await nodbell(['install', '--scope', scope], { env })
    expect(commandOf('Stop', join(sandbox.project, '.claude/settings.json'))).toBe(commandOf('Stop'))
  })

  test("makes nodbell callable where ~/.local/bin is on the PATH, and replaces nobody's file", async () => {
    const { sandbox, nodbell } = await openWorkshop()
    const link = put(join(sandbox.home, '.local/bin/nodbell'), 'mine')
    const env = { PATH: `${dirname(link)}:${sandbox.env.PATH}` }
    expect(await nodbell(['install'], { env })).toContain('export PATH=')
    expect(read(link)).toBe('mine')
    rmSync(link)
    await nodbell(['install'], { env })
    expect((await sandbox.run('sh', ['-c', 'nodbell recipe list'], { env })).stdout).toContain('guard')
  })
})

describe('the installed hook', () => {
  test('runs as the very process that the agent started, with a bare environment and the download gone', async () => {
    const { sandbox, commandOf } = await openWorkshop()
    const home = join(sandbox.home, "it's $a home")
    const download = put(join(sandbox.dir, 'download/nodbell.cjs'), read(builtClient))
    await sandbox.run('node', [download, 'install'], { env: { NODBELL_HOME: home } })
    rmSync(download)

    const hook = sandbox.start('env', [
      '-i',
      `HOME=${sandbox.home}`,
      'PATH=/nowhere',
      '/bin/sh',
      '-c',
      commandOf('Stop'),
    ])
    await expect
      .poll(async () => (await sandbox.run('ps', ['-o', 'args=', '-p', String(hook.pid)])).stdout)
      .toContain('nodbell.cjs hook')
    hook.stdin.end('junk')
    expect(await hook.exited).toMatchObject({ code: 0, stdout: '', stderr: '' })
    expect(read(join(home, 'log'))).toContain('JSON')
  })

  test('finds the Node that a version manager put in the place of its own, and passes over one that is too old', async () => {
    const { sandbox } = await openWorkshop()
    const nodeAt = (version: string) => join(sandbox.home, `my nodes/v${version}/bin/node`)
    put(nodeAt('16.0.0'), '#!/bin/sh\nexit 1\n', 0o755)
    put(nodeAt('24.1.0'), `#!/bin/sh\necho upgraded\nexec '${process.execPath}' "$@"\n`, 0o755)
    const launcher = put(join(sandbox.dir, 'launcher'), launcherScript(builtClient, nodeAt('22.12.0'), {}), 0o755)
    expect((await sandbox.run(launcher, ['--version'], { env: { PATH: '/nowhere' } })).stdout).toMatch(/^upgraded\n\d/)
  })

  test('is silent when the client is gone, while a guard then blocks', async () => {
    const { sandbox, nodbell, commandOf } = await openWorkshop()
    for (const args of [['install'], ['recipe', 'add', 'guard'], ['recipe', 'add', 'audit']]) await nodbell(args)
    rmSync(join(sandbox.nodbellHome, 'bin/nodbell.cjs'))
    const call = (event: string) => sandbox.run('/bin/sh', ['-c', commandOf(event)])
    for (const event of ['Stop', 'ConfigChange'])
      expect(await call(event)).toMatchObject({ code: 0, stdout: '', stderr: '' })
    expect(await call('PreToolUse')).toMatchObject({ code: 2, stderr: expect.stringContaining('nodbell install') })
  })
})
