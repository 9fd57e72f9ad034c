import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from 'vitest'
import { linkOf, startHook } from '../rigs/machine.ts'
import { type NotificationDaemon, startNotificationDaemon } from '../rigs/notification-daemon.ts'
import { payload } from '../rigs/payloads.ts'
import { missing, program } from '../rigs/programs.ts'
import { createSandbox, type Sandbox } from '../rigs/sandbox.ts'
import { startSessionBus } from '../rigs/session-bus.ts'
import { fakeProgram, onScreen } from './screen.ts'

const AWKWARD = String.raw`--help <b>"$(touch pwned)"</b> & 'C:\new\101' 日本語`

let sandbox: Sandbox
beforeEach(async () => {
  sandbox = await createSandbox()
})
afterEach(() => sandbox.stop())

const asking = (command: string) => payload('PermissionRequest.Bash', { cwd: sandbox.project, tool_input: { command } })

describe.skipIf(missing('dbus-daemon', 'notify-send'))('on Linux, with no pairing', () => {
  let daemon: NotificationDaemon
  let env: Record<string, string>
  beforeAll(async () => {
    daemon = await startNotificationDaemon()
    env = { ...onScreen, ...daemon.env }
  })
  afterAll(() => daemon.stop())

  test('a short command is allowed with a button, under the name of its project', async () => {
    const hook = startHook(sandbox, asking('npm test'), env)
    const shown = await daemon.waitFor('npm test')
    expect(shown).toMatchObject({ title: 'project · Run a command?', buttons: ['Deny', 'Allow'] })
    shown.press('Allow')
    expect(JSON.parse((await hook.exited).stdout).hookSpecificOutput.decision.behavior).toBe('allow')
  })

  test.each([
    ['flagged', 'rm -rf build', '⚠ Flagged as risky\nrm -rf build'],
    ['of two lines', 'ls\nwhoami', 'ls\nwhoami'],
    ['long', `echo ${'a'.repeat(36)}`, `echo ${'a'.repeat(36)}`],
    ['deceptive', 'echo \u202Eabc', '⚠ Flagged as risky\necho ⟨U+202E⟩abc'],
  ])('a command that is %s can only be denied', async (_, command, body) => {
    const hook = startHook(sandbox, asking(command), env)
    const shown = await daemon.waitFor(body)
    expect(shown.buttons).toEqual(['Deny'])
    shown.press('Deny')
    expect(JSON.parse((await hook.exited).stdout).hookSpecificOutput.decision.behavior).toBe('deny')
  })

  test('the buttons of a link that is killed leave the screen', async () => {
    const hook = startHook(sandbox, asking('make all'), env)
    const shown = await daemon.waitFor('make all')
    process.kill(linkOf(sandbox) as number, 'SIGKILL')
    await expect.poll(() => daemon.shown(), { timeout: 10_000 }).not.toContain(shown)
    await hook.kill('SIGTERM')
  })

  test('a request that ends elsewhere leaves the screen', async () => {
    const hook = startHook(sandbox, asking('make docs'), env)
    const shown = await daemon.waitFor('make docs')
    expect((await hook.kill('SIGTERM')).stdout).toBe('')
    await expect.poll(() => daemon.shown()).not.toContain(shown)
  })

  test('dismissing a request decides nothing', async () => {
    const hook = startHook(sandbox, asking('make clean'), env)
    ;(await daemon.waitFor('make clean')).dismiss()
    expect(await hook.exited).toMatchObject({ code: 0, stdout: '' })
  })

  test("a script's question has Yes and No, in the user's language", async () => {
    const ask = sandbox.startNodbell(['ask', '公開しますか？'], { env: { ...env, LANG: 'ja_JP.UTF-8' } })
    const shown = await daemon.waitFor('公開しますか？')
    expect(shown.buttons).toEqual(['いいえ', 'はい'])
    shown.press('はい')
    expect(await ask.exited).toMatchObject({ code: 0, stdout: 'yes\n' })
  })

  test('a session bus with no screen of its own, as an SSH login has, is not notified', async () => {
    const ssh = { ...daemon.env, SSH_CONNECTION: '192.0.2.1 50000 192.0.2.2 22' }
    const { code, stderr } = await sandbox.nodbell(['send', 'from afar'], { env: ssh })
    expect([code, stderr]).toEqual([1, expect.stringContaining('nodbell pair')])
    expect(daemon.history.map(({ body }) => body)).not.toContain('from afar')
  })
})

describe.skipIf(missing('dbus-daemon', 'notify-send', 'dunst', 'Xvfb'))('with dunst', () => {
  async function startDunst() {
    const xvfb = sandbox.start(program('Xvfb'), ['-displayfd', '1', '-nolisten', 'tcp'])
    await expect.poll(() => xvfb.stdout).toMatch(/\d\n/)
    const env = { DISPLAY: `:${xvfb.stdout.trim()}`, DBUS_SESSION_BUS_ADDRESS: await startSessionBus(sandbox) }
    const player = await fakeProgram(sandbox, 'canberra-gtk-play')
    const dunst = sandbox.start(program('dunst'), [], { env })
    const control = async (...args: string[]) => (await sandbox.run('dunstctl', args, { env })).stdout.trim()
    await expect.poll(() => control('count', 'displayed')).toBe('0')
    return { env, dunst, control, player }
  }

  test('a message shows as text and sounds; a request is answered; and a hung daemon holds up no hook', async () => {
    const { env, dunst, control, player } = await startDunst()
    expect(await sandbox.nodbell(['send', '--title=-t', '--', AWKWARD], { env })).toMatchObject({ code: 0 })
    await control('close-all')
    const [[{ summary, body }]] = JSON.parse(await control('history')).data
    expect(summary.data).toBe('project · -t')
    expect(body.data).toBe(String.raw`--help &lt;b&gt;"$(touch pwned)"&lt;/b&gt; &amp; 'C:\new\101' 日本語`)
    await expect.poll(player).toMatchObject([{ args: ['-i', 'message-new-instant'] }])

    const denied = startHook(sandbox, asking('sudo reboot'), env)
    await expect.poll(() => control('count', 'displayed')).toBe('1')
    await control('action', '0')
    expect((await denied.exited).stdout).toContain('"deny"')

    const waiting = startHook(sandbox, asking('npm test'), env)
    await expect.poll(() => control('count', 'displayed')).toBe('1')
    process.kill(dunst.pid, 'SIGSTOP')
    expect(await waiting.kill('SIGTERM')).toMatchObject({ code: 0, stdout: '' })
    expect(await startHook(sandbox, payload('StopFailure'), env).exited).toMatchObject({ code: 0 })
    await expect.poll(() => readFile(join(sandbox.nodbellHome, 'log'), 'utf8')).toContain('no response in time')
  })
})

test('a notify-send that knows no buttons still shows the request', async () => {
  const calls = await fakeProgram(sandbox, 'notify-send', "process.exit(args.includes('--wait') ? 1 : 0)")
  expect(await startHook(sandbox, asking('npm test'), onScreen).exited).toMatchObject({ code: 0, stdout: '' })
  const { args } = (await calls()).at(-1) ?? {}
  expect(args?.join(' ')).not.toMatch(/--wait|--action/)
  expect(args).toEqual(expect.arrayContaining(['--hint=string:sound-name:message-new-instant', 'npm test']))
})

test('send fails when the desktop does, and there is no pairing', async () => {
  await fakeProgram(sandbox, 'notify-send', 'process.exit(1)')
  expect(await sandbox.nodbell(['send', 'hello'], { env: onScreen })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('did not show'),
  })
})

test('on macOS, the text is an argument of a fixed script', async () => {
  const calls = await fakeProgram(sandbox, 'osascript')
  const asMac = join(sandbox.dir, 'mac.cjs')
  await writeFile(asMac, "Object.defineProperty(process, 'platform', { value: 'darwin' })")
  const env = { NODE_OPTIONS: `--require ${asMac}` }
  expect((await sandbox.nodbell(['send', '-t', 'end run', '--', AWKWARD], { env })).code).toBe(0)
  const args = (await calls())[0]?.args ?? []
  expect(args.slice(-3)).toEqual(['--', 'project · end run', AWKWARD])
  expect(args.slice(0, -3).join(' ')).toMatch(
    /^-e on run argv -e display notification .* sound name "Glass" -e end run$/,
  )
  expect(args.slice(0, -3).join(' ')).not.toContain('pwned')
})

test("under WSL, the text reaches PowerShell's environment and not its source", async () => {
  const calls = await fakeProgram(sandbox, 'powershell.exe')
  const env = { WSL_DISTRO_NAME: 'Debian', ...onScreen }
  expect((await sandbox.nodbell(['send', '-t', 'pwned', '--', AWKWARD], { env })).code).toBe(0)
  const [call] = await calls()
  expect(call?.args.join(' ')).not.toMatch(/pwned|"/)
  expect(call?.env).toMatchObject({
    NODBELL_TOAST_TITLE: 'project · pwned',
    NODBELL_TOAST_TEXT: AWKWARD,
    WSLENV: 'NODBELL_TOAST_TITLE:NODBELL_TOAST_TEXT',
  })
})
