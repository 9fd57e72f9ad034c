// An account that is made and used on the previous release, and then upgraded by the steps in CHANGELOG.md.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest'
import { version } from '../../package.json'
import { printed, testSandbox } from '../hook/desk.ts'
import { type App, openInvite } from '../rigs/app.ts'
import { readBackup, storedBy, type Tables } from '../rigs/backup.ts'
import { type Chromium, startChromium } from '../rigs/chromium.ts'
import { type ClaudeTerminal, claudeIn } from '../rigs/claude.ts'
import { pairInApp, startHook } from '../rigs/machine.ts'
import { bash, type Model, startModel } from '../rigs/model.ts'
import { payload } from '../rigs/payloads.ts'
import { startPostgres } from '../rigs/postgres.ts'
import type { LiveProcess } from '../rigs/process.ts'
import { startPushService } from '../rigs/push-service.ts'
import { type QuickPush, quickPush } from '../rigs/quick-push.ts'
import { type RunningRelay, startRelay } from '../rigs/relay.ts'
import { builtClient, createSandbox, type Sandbox } from '../rigs/sandbox.ts'
import { openTerminal } from '../rigs/terminal.ts'
import { previous } from './release.ts'

/** What `doctor` says in any sandbox: an agent is not on the PATH, and Claude Code starts in auto mode. */
const UNRELATED = ['agent', 'mode']
const USER_SETTINGS = '{\n  "model": "sonnet"\n}\n'

const withOldClient = (sandbox: Sandbox): Sandbox => ({
  ...sandbox,
  nodbell: (args, options) => sandbox.run(process.execPath, [previous.client, ...args], options),
  startNodbell: (args, options) => sandbox.start(process.execPath, [previous.client, ...args], options),
})

const settingsFile = (sandbox: Sandbox) => join(sandbox.claudeConfig, 'settings.json')
const read = (...path: string[]) => readFileSync(join(...path), 'utf8')
const filesOf = (sandbox: Sandbox, pattern: RegExp) =>
  readdirSync(sandbox.nodbellHome, { recursive: true, encoding: 'utf8' }).filter((path) => pattern.test(path))
const queueOf = (sandbox: Sandbox) => filesOf(sandbox, /\/queue\/./)
const ask = (sandbox: Sandbox, command: string) =>
  startHook(sandbox, payload('PermissionRequest.Bash', { session_id: command, tool_input: { command } }))

describe.each(['embedded', 'Postgres'])(`from ${previous.version}, on the %s database`, (database) => {
  const running: { stop(): Promise<unknown> }[] = []
  let [relay, env]: [RunningRelay, Record<string, string>] = []
  let [browser, app, push]: [Chromium, App, QuickPush] = []
  /** The agent works on `buildBox`. `laptop` is muted, and has recipes and settings of its own. */
  let [buildBox, laptop, model, claude]: [Sandbox, Sandbox, Model, ClaudeTerminal] = []
  let [waitingHook, backup, pairings]: [LiveProcess, Tables, { id: string }[]] = []

  let [secret, queued]: [Record<string, string>, string[]] = []

  async function keep(starting) {
    running.unshift(await starting)
    return running[0]
  }
  const rings = async () => (await browser.notifications(app.page)).map(({ title, body }) => `${title}: ${body}`)
  const ringsWith = (text) => expect.poll(rings).toContainEqual(expect.stringContaining(text))
  const pushesWith = (part) => push.subscriptions[0].messages.filter(({ text }) => text.includes(part))
  const shows = (text) => app.page.getByText(text).first().waitFor()
  const card = (text, status) => app.card(text).and(app.page.locator(`[data-status="${status}"]`))
  const toggle = (name) => app.page.getByRole('switch', { name })
  const pairingOf = (sandbox) => JSON.parse(read(sandbox.nodbellHome, 'machine.json'))
  /** The events that were asked for on the old release, by their command. */
  const requests = new Map<string, string>()
  async function waitForRequest(command) {
    requests.set(command, await card(command, 'waiting').getAttribute('data-event'))
  }
  const statusOf = async (command) => (await app.openEvent(requests.get(command))).getAttribute('data-status')

  beforeAll(async () => {
    const service = await keep(startPushService())
    env = { NODBELL_PUSH_HOSTS: service.origin }
    if (database === 'Postgres') env.DATABASE_URL = await (await keep(startPostgres())).createDatabase()
    push = quickPush(service)
    ;[relay, browser, buildBox, laptop, model] = await Promise.all(
      [
        startRelay({ env, program: previous.relay }),
        startChromium({ push }),
        createSandbox(),
        createSandbox(),
        startModel(),
      ].map(async (starting) => keep(await starting)),
    )
  })
  afterEach(async ({ task }) => {
    if (task.result?.state !== 'fail') return
    const logs = await Promise.all([buildBox, laptop].map(async (sandbox) => (await sandbox.nodbell(['log'])).stdout))
    console.log(
      [await app.page.innerText('body'), await rings(), (await claude?.screen())?.trim(), ...logs].join('\n----\n'),
    )
  })
  afterAll(async () => {
    for (const part of running) await part.stop()
  })

  test('the old release sets up a phone and two machines', async () => {
    app = await openInvite(browser, relay.origin, relay.invite)
    await app.turnOnNotifications()
    await app.installed()
    writeFileSync(settingsFile(laptop), USER_SETTINGS)
    await pairInApp(withOldClient(buildBox), app, relay.origin, 'build-box')
    await pairInApp(withOldClient(laptop), app, relay.origin, 'laptop')
    for (const [sandbox, ...args] of [
      [buildBox, 'config', 'set', 'typing', '0s'],
      [laptop, 'config', 'set', 'deny-after', '45m'],
      [laptop, 'recipe', 'add', 'guard'],
      [laptop, 'install', '--agent', 'codex', '--agent', 'gemini'],
      [laptop, 'install', '--scope', 'local'],
    ])
      expect(await withOldClient(sandbox).nodbell(args)).toMatchObject({ code: 0 })
    pairings = [buildBox, laptop].map(pairingOf)
    secret = { NODBELL_SECRET: (await withOldClient(buildBox).nodbell(['export'])).stdout.trim() }

    await app.go('#/settings')
    await toggle('Mute laptop').click()
    await expect.poll(() => toggle('Mute laptop').isChecked()).toBe(true)
    await app.go()
  })

  test('the old release is used, and requests are left waiting', async () => {
    await withOldClient(buildBox).nodbell(['send', 'The nightly build passed'])
    await ringsWith('The nightly build passed')
    claude = await claudeIn(buildBox, model).open()
    await claude.submit(model.script(bash('touch before.txt'), 'Made the first.'))
    await waitForRequest('touch before.txt')
    await app.press('touch before.txt', 'Allow')
    await ringsWith('Made the first.')

    const denied = ask(laptop, 'make denied')
    await waitForRequest('make denied')
    await app.press('make denied', 'Deny')
    expect(await printed(denied)).toMatchObject({ behavior: 'deny' })

    await claude.submit(model.script(bash('touch during.txt'), 'Made the second.'))
    await waitForRequest('touch during.txt')
    waitingHook = ask(laptop, 'make waiting')
    await waitForRequest('make waiting')
    const killed = ask(laptop, 'make killed')
    await waitForRequest('make killed')
    await killed.kill('SIGKILL')
  })

  test('a new client that comes before the new relay says so', async () => {
    const early = await testSandbox()
    expect(await early.nodbell(['send', 'Too early'], { env: secret })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Update the relay.'),
    })
  })

  test('the new relay opens the data with every row', async () => {
    const file = join(buildBox.dir, 'nodbell.backup')
    expect(await relay.command(['backup', file])).toMatchObject({ code: 0 })
    await relay.kill()
    backup = await readBackup(file)
    const sent = await withOldClient(buildBox).nodbell(['send', 'Sent while the relay was down'])
    expect(sent.stdout + sent.stderr).toMatch(/queued/i)

    relay = await keep(startRelay({ env, dataDir: relay.dataDir, port: relay.port }))
    expect(relay.invite).toBe('')
    const stored = await storedBy(relay)
    // These change by themselves while a relay runs.
    const { leases, deliveries, accounts, sessions, events, ...lasting } = backup
    expect(stored).toMatchObject(lasting)
    expect(stored.accounts.map(({ id }) => id)).toEqual([accounts[0].id])
    expect(stored.events).toMatchObject(events.map(({ state, revision, ...event }) => event))
  })

  test('a machine on the old client keeps its notices, and the phone rings once for it', async () => {
    const sent = await withOldClient(buildBox).nodbell(['send', 'Sent to the new relay'])
    expect(sent).toMatchObject({ code: 0 })
    expect(sent.stdout + sent.stderr).toContain('install the new version')
    // The name of a queued notice ends with its id.
    queued = queueOf(buildBox).map((file) => file.slice(-22))
    expect(queued).toHaveLength(2)
    for (const { id } of pairings) await expect.poll(() => pushesWith(`"machine":"${id}"`)).toHaveLength(1)
    await ringsWith('There is news from an agent.')
    await card('make waiting', 'handed_back').waitFor()
  })

  test("the agent's own prompt still works on the old client", async () => {
    await claude.answer('Enter')
    await claude.waitFor('Made the second.')
    expect(existsSync(join(buildBox.project, 'during.txt'))).toBe(true)
  })

  test('the app updates itself, and has its history, its preferences and its subscription', async () => {
    // As when it comes to the front.
    await app.page.evaluate(() => document.dispatchEvent(new Event('visibilitychange')))
    await app.button('Update').click()
    await shows(/(build-box, laptop|laptop, build-box) cannot ring/)
    await shows('laptop is muted')
    await card('touch during.txt', 'handed_back').getByText('Answer in the terminal').waitFor()
    await expect.poll(() => statusOf('touch before.txt')).toBe('delivered')
    await shows('Allowed on Phone')
    // Only the event's body has its directory.
    await shows(buildBox.project)
    await expect.poll(() => statusOf('make denied')).toBe('delivered')
    await app.go('#/messages')
    await shows('The nightly build passed')
    expect(push.subscriptions).toHaveLength(1)
    await app.go()
    await app.putAway()
  })

  test('install sends the queue of the first machine, and ends the warning about it', async () => {
    const { code, stdout } = await buildBox.nodbell(['install'])
    expect([code, stdout]).toEqual([0, expect.stringContaining(version)])
    expect(stdout).toContain('nodbell config set feed on')
    for (const id of queued) await expect.poll(() => pushesWith(id)).toHaveLength(1)
    await expect.poll(() => queueOf(buildBox)).toEqual([])
    await shows(/^laptop cannot ring/)
    await expect.poll(() => statusOf('touch during.txt')).toBe('withdrawn')
    await app.go('#/messages')
    for (const text of ['Sent while the relay was down', 'Sent to the new relay']) await shows(text)
  })

  test('the restarted agent asks the phone, which cannot watch it until the user agrees', async () => {
    await claude.stop()
    claude = await claudeIn(buildBox, model).open()
    await app.go()
    await app.putAway()
    // The old hook that was offering a reply has ended with its agent, and left its news in the queue.
    await ringsWith('Made the second.')
    await claude.submit(model.script(bash('touch after.txt'), bash('touch refused.txt'), 'Made the third.'))
    await ringsWith('touch after.txt')
    await app.press('touch after.txt', 'Allow')
    await app.press('touch refused.txt', 'Deny')
    await app.putAway()
    await ringsWith('Made the third.')
    expect(['after.txt', 'refused.txt'].map((name) => existsSync(join(buildBox.project, name)))).toEqual([true, false])

    await app.page.getByRole('link', { name: 'Made the third.' }).click()
    await shows('Remote control is not allowed on this machine yet')
    expect(await app.page.getByRole('button', { name: /^Bash touch after.txt/ }).count()).toBe(0)
    expect(await app.button('Commands').count()).toBe(0)
  })

  test('once the user has agreed, the phone watches the agent and writes to it', async () => {
    for (const name of ['feed', 'replies']) await buildBox.nodbell(['config', 'set', name, 'on'])
    await app.button('Commands').waitFor()
    await app.page.getByRole('button', { name: /^Bash touch after.txt/ }).waitFor()
    await app.page.getByRole('textbox', { name: 'Message' }).fill(model.script('Heard from the phone.'))
    await app.button('Send').click()
    await claude.waitFor('Heard from the phone.')
    await shows('Heard from the phone.')
  })

  test('a secret that the old client exported still rings', async () => {
    await app.go()
    await app.putAway()
    expect(await (await testSandbox()).nodbell(['send', 'From a container'], { env: secret })).toMatchObject({
      code: 0,
    })
    await ringsWith('From a container')
  })

  test('in a terminal, install asks about remote control, and no request of the old hooks stays open', async () => {
    const terminal = await openTerminal(laptop, process.execPath, [builtClient, 'install'])
    await terminal.waitFor('Let your devices read')
    await terminal.type('y')
    await terminal.press('Enter')
    await expect.poll(() => pairingOf(laptop).allows).toEqual(['feed', 'replies'])
    await app.go()
    await shows('laptop is muted')
    await app.page.getByText('cannot ring').waitFor({ state: 'detached' })
    for (const command of ['make waiting', 'make killed']) await expect.poll(() => statusOf(command)).toBe('closed')
    await waitingHook.kill('SIGTERM')
    expect((await waitingHook.exited).stdout).toBe('')
    await app.go()
    await expect.poll(() => app.page.getByRole('article').count()).toBe(0)
  })

  test("install has renewed every agent's hooks, and those of a project are renewed in it", async () => {
    const { stdout } = await laptop.nodbell(['install', '--refresh'])
    const renewed = stdout.split('\n').filter((line) => line.startsWith('Installed'))
    expect(renewed).toEqual([expect.stringContaining('settings.local.json')])
    for (const agent of ['Codex', 'Gemini']) expect(stdout).toMatch(new RegExp(`${agent}.* already|already.*${agent}`))
  })

  test('the second machine has its settings, its recipe and its mute, and asks the phone', async () => {
    expect((await laptop.nodbell(['config', 'get', 'deny-after'])).stdout).toBe('45m\n')
    mkdirSync(join(laptop.project, 'precious'))
    await claudeIn(laptop, model).print(model.script(bash('rm -rf precious'), 'Left it.'), {
      args: ['--allowedTools', 'Bash'],
    })
    expect(JSON.stringify(model.toolResults.at(-1))).toContain('nodbell')
    expect(existsSync(join(laptop.project, 'precious'))).toBe(true)
    await app.go()
    await app.putAway()
    const hook = ask(laptop, 'make again')
    await card('make again', 'waiting').waitFor()
    await buildBox.nodbell(['send', 'Rings after it'])
    await ringsWith('Rings after it')
    expect((await rings()).join()).not.toContain('make again')
    await app.press('make again', 'Allow')
    expect(await printed(hook)).toEqual({ behavior: 'allow' })
  })

  test('nobody has paired again, and nothing of the old release is left on the machines', async () => {
    const stored = await storedBy(relay)
    expect(stored.entries).toEqual(backup.entries)
    for (const { id } of pairings) expect(pushesWith(`"machine":"${id}"`)).toHaveLength(1)
    expect([buildBox, laptop].map(pairingOf)).toMatchObject(pairings)
    for (const sandbox of [buildBox, laptop]) {
      expect(filesOf(sandbox, /^conversations|\/(sending|retrying)$/)).toEqual([])
      // It compares the hooks in the agents' settings with this version's, and tries the pairing.
      const { findings } = JSON.parse((await sandbox.nodbell(['doctor', '--json'])).stdout)
      expect(findings.filter(({ check, status }) => status !== 'ok' && !UNRELATED.includes(check))).toEqual([])
    }
    await laptop.nodbell(['uninstall'])
    expect(read(settingsFile(laptop))).toBe(USER_SETTINGS)
  })
})
