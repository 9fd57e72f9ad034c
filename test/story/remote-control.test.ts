// The real agent, steered from the app in a real browser. Nothing is typed into its terminal.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { bash, tool } from '../rigs/model.ts'
import { missing, program } from '../rigs/programs.ts'
import { until } from '../rigs/until.ts'
import { useScene } from './scene.ts'

const PIXEL = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
)

describe.skipIf(missing('chromium', 'tmux'))('remote control of Claude Code', () => {
  const scene = useScene()
  const main = () => scene.app.page.getByRole('main')
  const box = () => main().getByRole('textbox', { name: 'Message' })
  const shows = (text) => main().locator('.chat-rows').getByText(text).first().waitFor()
  const isIn = (state) => main().locator('.state').getByText(state, { exact: true }).waitFor()

  async function openConversation(options = {}) {
    const terminal = await scene.open(options)
    await scene.app.page.getByRole('link', { name: basename(terminal.project) }).click()
    await scene.app.button('Commands').waitFor()
    return terminal
  }

  async function say(text) {
    await box().fill(text)
    await scene.app.button('Send').click()
  }

  test('a task of several turns is given, approved, watched, stopped and cleared from the phone', async () => {
    const { app, model } = scene
    const terminal = await openConversation()

    const first = model.script(bash('touch made.txt && echo "made $((6 * 7))"'), 'I made **the file**.')
    await say(first)
    await app.tap('Allow', scene.card('touch made.txt'))
    await shows('I made the file.')
    await isIn('Idle')
    expect(existsSync(join(terminal.project, 'made.txt'))).toBe(true)
    await terminal.waitFor(first)
    await shows('Taken')
    for (const once of [first, 'I made the file.'])
      await expect.poll(() => main().locator('.chat-rows').getByText(once).count()).toBe(1)
    await main()
      .getByRole('button', { name: /^Bash touch made.txt.* Allowed$/ })
      .click()
    await main()
      .getByRole('button', { name: /^Allowed touch made.txt.* on Phone$/ })
      .waitFor()
    await shows('made 42')

    const pidFile = join(terminal.project, 'pid')
    await say(model.script(bash('echo $$ > pid; exec tail -f /dev/null')))
    await app.tap('Allow', scene.card('tail -f'))
    const pid = await until('the command', () => existsSync(pidFile) && readFileSync(pidFile, 'utf8').trim())
    await main().locator('[data-state="running"]', { hasText: 'tail -f' }).waitFor()
    await app.button('Stop').click()
    await until('the command to end', () => !existsSync(`/proc/${pid}`))
    await isIn('Idle')

    async function* slowly() {
      yield 'Going on '
      await main().locator('[data-kind="streaming"]', { hasText: 'Going on' }).waitFor()
      yield 'where I stopped.'
    }
    await say(model.script(slowly))
    await shows('Going on where I stopped.')
    expect(model.told()).not.toContain('NOT USER INPUT')

    await isIn('Idle')
    const before = app.page.url()
    await app.button('Commands').click()
    await app.button('Clear…').click()
    await app.button('Clear').click()
    await app.page.waitForURL((url) => url.href !== before)
    await say(model.script('A fresh start.'))
    await shows('A fresh start.')
    expect(await main().getByText('I made the file.').count()).toBe(0)
  })

  test('a turn that failed goes on with Continue', async () => {
    const { app, model } = scene
    await openConversation({ env: { CLAUDE_CODE_MAX_RETRIES: '0' } })
    await say(model.script({ status: 429 }))
    await app.button('Continue').click()
    await model.waitUntilTold('Please continue.')
    await app.button('Continue').waitFor({ state: 'detached' })
  })

  test('an action that auto mode blocked is allowed once', async () => {
    const { app, model } = scene
    const { project } = await openConversation({ permissionMode: 'auto' })
    const risky = bash("node -e \"fs.writeFileSync('risky', '')\"")
    await say(model.script(risky, 'That was blocked.', risky, 'Now it ran.'))
    await shows('Blocked by auto mode.')
    await shows('That was blocked.')
    expect(existsSync(join(project, 'risky'))).toBe(false)
    await app.tap('Allow once')
    await shows('Now it ran.')
    expect(existsSync(join(project, 'risky'))).toBe(true)
  })

  test('the changes are read and quoted, a picture is opened, and a photo goes back', async () => {
    const { app, model, sandbox } = scene
    const { project } = await openConversation({ permissionMode: 'acceptEdits' })
    await sandbox.run('git', ['init', '-q'], { cwd: project })
    writeFileSync(join(project, 'shot.png'), PIXEL)
    const write = tool('Write', { file_path: join(project, 'total.ts'), content: 'const net = 1\nconst tax = 2\n' })
    await say(model.script(write, 'It looks like `shot.png` now.'))

    await app.button('shot.png').click()
    const picture = app.page.getByRole('img', { name: 'shot.png' })
    await expect
      .poll(() => picture.evaluate((image: HTMLImageElement) => image.naturalWidth), { timeout: 20_000 })
      .toBe(1)
    await app.button('Close').click()

    await main().getByRole('link', { name: '2 files changed' }).click()
    await main().getByRole('button', { name: 'total.ts' }).click()
    await main().getByRole('button', { name: 'const tax = 2' }).click()
    const [chooser] = await Promise.all([app.page.waitForEvent('filechooser'), app.button('Attach').click()])
    await chooser.setFiles({ name: 'sketch.png', mimeType: 'image/png', buffer: PIXEL })
    await app.button('Remove sketch.png').waitFor()
    await app.button('Send').click()

    await model.waitUntilTold('total.ts:2\n> const tax = 2')
    const path = await model.waitUntilTold(new RegExp(`${sandbox.dir}/(?!${basename(project)})\\S+\\.png`))
    expect(readFileSync(path)).toEqual(PIXEL)
  })

  test('a new conversation starts in tmux with its task, and is resumed after its terminal has closed', async () => {
    const { app, model, sandbox, claude } = scene
    const profile = Object.entries({ ...sandbox.env, ...claude.logIn() }).map(
      ([name, value]) => `export ${name}='${value}'`,
    )
    writeFileSync(join(sandbox.home, '.bash_profile'), profile.join('\n'))
    const project = join(sandbox.dir, 'projects/atlas')
    mkdirSync(project, { recursive: true })
    await sandbox.nodbell(['config', 'set', 'start-in', dirname(project)])

    await app.go()
    await app.button('New conversation').click()
    await app.page.getByLabel('Folder').selectOption(project)
    await say(model.script('Started from the phone.'))
    await shows('Started from the phone.')
    const tmux = async (...args) => (await sandbox.run(program('tmux'), args)).stdout.trim()
    expect(await tmux('list-panes', '-a', '-F', '#{pane_current_path}')).toBe(project)

    await isIn('Idle')
    await tmux('kill-session', '-t', await tmux('list-sessions', '-F', '#{session_id}'))
    await app.button('Resume').click()
    await isIn('Idle')
    await say(model.script('Back again.'))
    await shows('Back again.')
    await shows('Started from the phone.')
  })

  test('without the mod, the transcript is shown and a message arrives as a note, which the app says beforehand', async () => {
    const { app, model, sandbox } = scene
    await sandbox.nodbell(['config', 'set', 'mod', 'off'])
    await sandbox.nodbell(['install'])
    const terminal = await scene.open()
    const first = model.script(bash('touch plain.txt'), 'Made it without the mod.')
    await terminal.submit(first)
    await app.page.getByRole('link', { name: basename(terminal.project) }).click()
    await app.tap('Allow', scene.card('touch plain.txt'))
    await shows('Made it without the mod.')
    await main().getByText('as a note from a hook').waitFor()
    expect(await app.button('Commands').count()).toBe(0)

    const second = model.script('Read your note.')
    await say(second)
    await shows('Read your note.')
    await shows('Taken')
    expect(await main().locator('.chat-rows').getByText(second).count()).toBe(1)
  })
})
