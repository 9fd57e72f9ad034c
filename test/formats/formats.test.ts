// Each folder in test/fixtures/formats is what one version stored for one account. All of them must open for good.
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { brotliDecompressSync } from 'node:zlib'
import { describe, expect, onTestFinished, test } from 'vitest'
import { printed, testSandbox } from '../hook/desk.ts'
import { appIn } from '../rigs/app.ts'
import { readBackup, storedBy } from '../rigs/backup.ts'
import { startChromium } from '../rigs/chromium.ts'
import { offBy } from '../rigs/clock.ts'
import { startHook } from '../rigs/machine.ts'
import { payload } from '../rigs/payloads.ts'
import { startPostgres } from '../rigs/postgres.ts'
import { missing, repository } from '../rigs/programs.ts'
import { builtRelay, prepareDataDir, startRelay } from '../rigs/relay.ts'
import { loadDatabase } from './indexed-db.ts'

const fixtures = join(repository, 'test/fixtures/formats')
const versions = readdirSync(fixtures).filter((name) => name !== 'README.md')

describe.each(versions)('what %s stored', async (version) => {
  const fixture = (name) => join(fixtures, version, name)
  // The leases of 0.1.0 were of use for a minute, and have no table any more.
  const { leases: _, ...tables } = await readBackup(fixture('relay.backup'))

  /** A sandbox, and the relay's commands on the database that `env` names. By default that is `data` in the sandbox. */
  async function workplace(env) {
    const sandbox = await testSandbox()
    const dataDir = join(sandbox.project, 'data')
    const command = (args) =>
      sandbox.run(process.execPath, [builtRelay, ...args], { env: { NODBELL_DATA_DIR: dataDir, ...env } })
    async function unpack() {
      const input = brotliDecompressSync(readFileSync(fixture('relay-data.tar.br')))
      await sandbox.run('sh', ['-c', 'mkdir data && tar -xf - -C data'], { input })
    }
    return { sandbox, dataDir, command, unpack }
  }

  async function expectToRestore(place) {
    expect((await place.command(['restore', fixture('relay.backup')])).stdout).toBe('Restored 1 account.\n')
    const accounts = tables.accounts.map((row) => ({ ...row, restoredAt: expect.any(Number) }))
    expect(await storedBy(place)).toMatchObject({ ...tables, accounts })
  }

  test('the data folder opens with every row', async () => {
    const place = await workplace()
    await place.unpack()
    expect(Object.keys(tables).length).toBeGreaterThanOrEqual(12)
    expect(await storedBy(place)).toMatchObject(tables)
  })

  test('the backup restores every row into the embedded database', async () => {
    const place = await workplace()
    await prepareDataDir(place.dataDir)
    await expectToRestore(place)
  })

  test.skipIf(missing('postgres', 'initdb'))('the backup restores every row into Postgres', async () => {
    const postgres = await startPostgres()
    onTestFinished(postgres.stop)
    await expectToRestore(await workplace({ DATABASE_URL: await postgres.createDatabase() }))
  })

  /** The relay, the machine, and the app, which cannot reach the relay until `connect`. */
  async function reopen() {
    const { sandbox, dataDir, unpack } = await workplace()
    await unpack()
    // On the day of the fixture, or the relay would clear its history away as too old.
    const relay = await startRelay({ dataDir, env: offBy(tables.accounts[0].createdAt + 10 * 60_000 - Date.now()) })
    const browser = await startChromium()
    onTestFinished(() => Promise.all([browser.stop(), relay.stop()]))

    // With the relay out of reach, all that the app shows comes from its own storage.
    const app = appIn(await browser.open(`${relay.origin}/healthz`))
    await app.page.evaluate(loadDatabase, readFileSync(fixture('app.json'), 'utf8'))
    await browser.context.route('**/api/**', (route) => route.abort())
    await app.page.goto(relay.origin)

    cpSync(fixture('machine'), sandbox.nodbellHome, { recursive: true })
    const pairing = join(sandbox.nodbellHome, 'machine.json')
    writeFileSync(pairing, readFileSync(pairing, 'utf8').replace(/http:\/\/localhost:\d+/, relay.origin))
    return { sandbox, app, connect: () => browser.context.unrouteAll() }
  }

  test.skipIf(missing('chromium'))('the app, the machine and the relay go on from where they were', async () => {
    const { sandbox, app, connect } = await reopen()
    const [answered, waiting] = ['delivered', 'waiting'].map((state) =>
      tables.events.find((row) => row.state === state),
    )
    const shown = async ({ id }) => {
      const card = await app.openEvent(id)
      return `${await card.getAttribute('data-status')} ${await card.innerText()}`
    }
    await expect.poll(() => shown(answered)).toMatch(/^delivered .*build-box.*make answered/s)
    await expect.poll(() => shown(waiting)).toMatch(/^waiting .*make waiting/s)
    await connect()

    expect((await sandbox.nodbell(['config'])).stdout).toMatch(/deny-after +45m/)

    const hook = startHook(sandbox, payload('PermissionRequest.Bash', { tool_input: { command: 'make more' } }))
    await expect.poll(() => shown(waiting)).toMatch(/^withdrawn /)
    await app.go()
    await app.page.getByText('Sent while the relay was down').first().waitFor()
    await app.press('make more', 'Allow')
    expect(await printed(hook)).toEqual({ behavior: 'allow' })
  })

  // 0.1.0 stored none of the following.
  if (!tables.statuses) return

  test.skipIf(missing('chromium'))('statuses, drafts, files and consent are still there', async () => {
    const { sandbox, app, connect } = await reopen()
    await app.page.getByRole('link', { name: /Tidy the cache.*The cache is tidy/ }).waitFor()
    await expect.poll(() => app.page.getByLabel('Reason').inputValue()).toBe('Typed and not yet sent')
    await connect()

    await startHook(sandbox, payload('UserPromptSubmit')).exited
    await app.go('#/messages')
    for (const [name, content] of [
      ['report.txt', 'All 12 checks passed.'],
      ['queued.txt', 'It waited on the machine.'],
    ]) {
      await app.page.getByRole('button', { name }).click()
      await app.page.getByText(content).waitFor()
      await app.button('Close').click()
    }
    const { code, stdout } = await sandbox.nodbell(['install'])
    expect([code, stdout]).toEqual([0, expect.not.stringContaining('config set feed on')])
  })
})
