// The built program, as an operator runs it.

import { execFileSync } from 'node:child_process'
import { existsSync, readdirSync } from 'node:fs'
import { readFile, stat, symlink, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { gunzipSync, gzipSync } from 'node:zlib'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { api, limits, MINUTE, randomId } from '#protocol'
import { version } from '../../../../package.json'
import { addMember, firstDevice, relayAt } from '../../../../test/rigs/members.ts'
import { startPostgres } from '../../../../test/rigs/postgres.ts'
import { missing, repository } from '../../../../test/rigs/programs.ts'
import { builtRelay, prepareDataDir, startRelay } from '../../../../test/rigs/relay.ts'
import { createSandbox } from '../../../../test/rigs/sandbox.ts'
import { look, noise, notice, poll, put, reply, reportTo, sendItem, signIn, stateOf, wait } from '../../test/calls.ts'
import { readSettings, settingsTable } from '../system/settings.ts'

let relay
let phone
let machine
beforeAll(async () => {
  relay = await startRelay({ env: { NODBELL_METRICS_PORT: '0' } })
  phone = await firstDevice(relayAt(relay.origin), relay.invite)
  machine = await addMember(phone, 'machine')
})
afterAll(() => relay.stop())

const metrics = async () =>
  (await fetch(`http://127.0.0.1:${relay.logs.match(/(?<="metricsPort":)\d+/g).at(-1)}/metrics`)).text()
const refusal = (text) => ({ code: 1, stdout: '', stderr: expect.stringMatching(text) })

test('a first start prints an invite with its QR code, and how to get HTTPS', () => {
  expect(relay.logs).toContain(`${relay.origin}/#invite=${relay.invite}`)
  expect(relay.logs).toMatch(/█.*phone needs HTTPS.*tailscale/s)
})

test('on a terminal, the QR code sets its own colours, so that a light theme does not invert it', async () => {
  const env = { NODE_OPTIONS: '--import=data:text/javascript,process.stdout.isTTY=true' }
  expect((await relay.command(['invite'], { env })).stdout).toContain('\x1b[97;40m██')
  expect(relay.logs).not.toContain('\x1b')
})

test("under npm start, the relay names the clone's own file as the way to a further invite", async () => {
  const started = await startRelay({ env: { npm_lifecycle_event: 'start' } })
  onTestFinished(started.stop)
  await firstDevice(relayAt(started.origin), started.invite)
  await started.restart()
  expect(started.logs).toContain('Run "node dist/nodbell-relay.js invite"')
})

test('metrics are on their own port only, and logs hold no token', async () => {
  const token = await signIn(phone)
  expect(await metrics()).toContain('nodbell_requests_total{route="createAccount",result="ok"} 1\n')
  expect((await fetch(`${relay.origin}/metrics`)).status).toBe(404)
  expect(relay.logs).not.toContain(token)
})

test('a second relay on the same folder stops with the reason', async () => {
  expect(await relay.command([], { env: { PORT: '0' } })).toMatchObject(refusal('Another nodbell-relay is using'))
})

test('a running relay gives invites, lists accounts and removes one', async () => {
  const other = await firstDevice(relayAt(relay.origin), await relay.newInvite())
  const { account } = other.self
  expect((await relay.command(['accounts'])).stdout).toMatch(
    new RegExp(`^${account} +\\S+ +1 +0 +0.0 MiB +never$`, 'm'),
  )
  expect((await relay.command(['accounts', 'remove', account])).code).toBe(0)
  await expect(look(other)).rejects.toMatchObject({ code: 'unknown_account' })
  expect(await relay.command(['accounts', 'remove', account])).toMatchObject(refusal('No account has the id'))
})

test('a poll ends when its caller hangs up', async () => {
  const hangUp = new AbortController()
  const waiting = poll(machine, {}, hangUp.signal)
  await expect.poll(metrics).toContain('nodbell_polls 1\n')
  hangUp.abort()
  await expect(waiting).rejects.toThrow('aborted')
  await expect.poll(metrics, { timeout: limits.pollMs / 2 }).toContain('nodbell_polls 0\n')
})

test('a stop answers held polls, and an answer accepted just before a kill is there afterwards', async () => {
  const id = await put(machine)
  const waiting = wait(machine, id)
  await expect.poll(metrics).toContain('nodbell_polls 1\n')
  expect((await relay.kill('SIGTERM')).code).toBe(0)
  expect((await waiting).state).toBe('waiting')

  await relay.restart()
  expect(relay.invite).toBe('')
  const box = await reply(phone, machine, id)
  await relay.kill('SIGKILL')
  await relay.restart()
  expect((await wait(machine, id)).answer.box).toBe(box)
})

test.skipIf(missing('postgres', 'initdb'))(
  'a backup moves everything to Postgres and back, and a damaged one changes nothing',
  async ({ onTestFinished }) => {
    const postgres = await startPostgres()
    onTestFinished(postgres.stop)
    const id = await put(machine, { urgency: 'none', body: noise(limits.bodyBytes) })
    for (let n = 0; n < 40; n++) await put(machine, { ...notice, urgency: 'none' })
    const { vapidKey } = await phone.call(api.about, {})
    const [first, second, broken] = ['first', 'second', 'broken'].map((name) => join(relay.dataDir, name))
    expect((await relay.command(['backup', first])).code).toBe(0)
    expect((await stat(first)).mode & 0o777).toBe(0o600)

    const env = { DATABASE_URL: await postgres.createDatabase() }
    const whole = await readFile(first)
    const text = gunzipSync(whole).toString()
    for (const bytes of [whole.subarray(0, -4), gzipSync(text.replace(/{"end.*\n/, '')), 'text']) {
      await writeFile(broken, bytes)
      expect(await relay.command(['restore', broken], { env })).toMatchObject(refusal('not a whole nodbell backup'))
    }
    expect((await relay.command(['restore', '-'], { env, input: whole })).stdout).toBe('Restored 1 account.\n')
    expect(await relay.command(['restore', first], { env })).toMatchObject(refusal('has accounts'))
    await relay.command(['backup', second], { env })
    const linesOf = (lines) =>
      lines
        .trim()
        .split('\n')
        .flatMap((line) => JSON.parse(line).rows ?? [])
        .map(({ restoredAt, ...row }) => row)
    expect(linesOf(gunzipSync(await readFile(second)).toString())).toEqual(linesOf(text))

    const NODBELL_DATA_DIR = join(relay.dataDir, 'again')
    await prepareDataDir(NODBELL_DATA_DIR)
    expect((await relay.command(['restore', second], { env: { NODBELL_DATA_DIR } })).code).toBe(0)
    await relay.restart({ NODBELL_DATA_DIR })
    expect([await stateOf(phone, id), (await phone.call(api.about, {})).vapidKey]).toEqual(['waiting', vapidKey])
    expect((await phone.call(api.readMembers, {})).restoredAt).toBeGreaterThan(Date.now() - MINUTE)
  },
)

test('a restore holds one row at a time, though a line of an older backup may be larger than its heap', async () => {
  const [file, NODBELL_DATA_DIR] = [join(relay.dataDir, 'large'), join(relay.dataDir, 'roomy')]
  const old = gunzipSync(await readFile(join(repository, 'test/fixtures/formats/0.1.0/relay.backup')))
  const lines = old
    .toString()
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
  const { rows } = lines.find(({ table }) => table === 'events')
  const body = 'x'.repeat(1.4e6)
  rows.push(...Array.from({ length: 32 }, () => ({ ...rows[0], id: randomId(), body })))
  lines.at(-1).end += 32
  await writeFile(file, gzipSync(lines.map((line) => `${JSON.stringify(line)}\n`).join('')))
  await prepareDataDir(NODBELL_DATA_DIR)
  const env = { NODBELL_DATA_DIR, NODE_OPTIONS: '--max-old-space-size=44' }
  expect((await relay.command(['restore', file], { env })).stdout).toBe('Restored 1 account.\n')
})

test('only serve and restore create a database, so a command in the wrong place says so and spares a good backup', async () => {
  const [file, NODBELL_DATA_DIR] = [join(relay.dataDir, 'nightly'), join(relay.dataDir, 'elsewhere')]
  await relay.command(['backup', file])
  const good = await readFile(file)
  for (const args of [['backup', file], ['invite'], ['accounts'], ['accounts', 'remove', 'x']]) {
    expect(await relay.command(args, { env: { NODBELL_DATA_DIR } })).toMatchObject(
      refusal('No relay has its data in.*elsewhere'),
    )
  }
  expect(existsSync(NODBELL_DATA_DIR)).toBe(false)

  // As is left behind by a relay that was once started without its settings.
  const stray = await startRelay()
  onTestFinished(stray.stop)
  expect(await stray.command(['backup', file])).toMatchObject(refusal('has no accounts'))
  expect(good.equals(await readFile(file))).toBe(true)
  for (let night = 0; night < 2; night++) expect((await stray.command(['backup', `${file}.empty`])).code).toBe(0)
})

test('a backup goes through a symlink, replaces no folder or pipe, and holds no envelope', async () => {
  const [file, link, pipe] = ['target', 'link', 'pipe'].map((name) => join(relay.dataDir, name))
  await writeFile(file, '')
  await symlink(file, link)
  const report = reportTo(phone, randomId())
  await sendItem(machine, report)
  expect((await relay.command(['backup', link])).code).toBe(0)
  const text = gunzipSync(await readFile(file)).toString()
  expect([text.includes(phone.self.account), text.includes(report.envelope.box)]).toEqual([true, false])
  execFileSync('mkfifo', [pipe])
  for (const path of [pipe, relay.dataDir])
    expect(await relay.command(['backup', path])).toMatchObject(refusal('not an ordinary file'))
})

test('a first start that is killed leaves a folder that starts again', async () => {
  const sandbox = await createSandbox()
  onTestFinished(sandbox.stop)
  const dataDir = join(sandbox.dir, 'data')
  const killer = join(sandbox.dir, 'killer.cjs')
  // Kills the relay as it goes on to the next file after the one that marks a folder as a database.
  await writeFile(
    killer,
    `const fs = require('fs'), { openSync } = fs
    let marker
    fs.openSync = (path, ...rest) => {
      if (marker && path !== marker) process.kill(process.pid, 'SIGKILL')
      if (/postgres[^/]*.PG_VERSION$/.test(path)) marker = path
      return openSync(path, ...rest)
    }`,
  )
  const env = { NODBELL_DATA_DIR: dataDir, PORT: '0' }
  const first = await sandbox.run(process.execPath, ['--require', killer, builtRelay], { env })
  expect(first).toMatchObject({ signal: 'SIGKILL', stdout: '' })
  const second = await startRelay({ dataDir })
  onTestFinished(second.stop)
  await firstDevice(relayAt(second.origin), second.invite)
  expect(readdirSync(dataDir).toSorted()).toEqual(['lock', 'postgres'])
}, 120_000)

test('help names every setting, and a wrong command or setting says what to do', async () => {
  const { stdout } = await relay.command(['--help'], { env: { PORT: 'x' } })
  for (const name of Object.keys(settingsTable)) expect(stdout).toContain(name)
  expect((await relay.command(['--version'])).stdout).toBe(`${version}\n`)
  expect(await relay.command(['sevre'])).toMatchObject(refusal('--help'))
  expect(await relay.command(['backup'])).toMatchObject(refusal('Usage: nodbell-relay backup FILE'))
  expect(await relay.command(['export-web', 'site'])).toMatchObject(refusal('NODBELL_PUBLIC_URL=https://'))
  expect(await relay.command([], { env: { PORT: '70000' } })).toMatchObject(refusal(/PORT is not valid.*PORT=8787/))
})

test.each([
  ['HOST', 'http://a'],
  ['DATABASE_URL', 'mysql://user:hunter2@db/x'],
  ['NODBELL_PUBLIC_URL', 'bell.example.com'],
  ['NODBELL_PUBLIC_URL', 'https://example.com/bell'],
  ['NODBELL_WEB_ORIGIN', '*'],
  ['NODBELL_TRUST_PROXY', 'maybe'],
  ['NODBELL_PUSH_HOSTS', 'http://push.example.com'],
])('%s=%s is refused with an example that is accepted', (name, value) => {
  const { example } = settingsTable[name]
  expect(() => readSettings({ [name]: value })).toThrow(`${name}=${example}`)
  expect(readSettings({ [name]: example })[name]).toBeTruthy()
})

test('settings are read as people write them, and the data folder follows XDG', () => {
  const env = {
    HOME: '/home/u',
    PORT: '',
    NODBELL_PUBLIC_URL: ' https://Bell.example.com:443/\r',
    NODBELL_TRUST_PROXY: 'true',
  }
  expect(readSettings(env)).toMatchObject({
    HOST: '127.0.0.1',
    PORT: 8787,
    NODBELL_PUBLIC_URL: 'https://bell.example.com',
    NODBELL_TRUST_PROXY: 1,
    NODBELL_DATA_DIR: '/home/u/.local/share/nodbell-relay',
  })
  expect(readSettings({ ...env, XDG_DATA_HOME: '/data' }).NODBELL_DATA_DIR).toBe('/data/nodbell-relay')
})
