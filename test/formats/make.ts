// npx tsx test/formats/make.ts NAME
// Lives one short day of one account on the built programs, and keeps what each stored in test/fixtures/formats/NAME.
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { brotliCompressSync, constants } from 'node:zlib'
import { api } from '#protocol'
import { pair } from '../app/account.ts'
import { openInvite } from '../rigs/app.ts'
import { startChromium } from '../rigs/chromium.ts'
import { pairInApp, startHook, waitForCard } from '../rigs/machine.ts'
import { payload } from '../rigs/payloads.ts'
import { repository } from '../rigs/programs.ts'
import { startPushService } from '../rigs/push-service.ts'
import { quickPush } from '../rigs/quick-push.ts'
import { startRelay } from '../rigs/relay.ts'
import { createSandbox } from '../rigs/sandbox.ts'
import { until } from '../rigs/until.ts'
import { dumpDatabase } from './indexed-db.ts'

const folder = join(repository, 'test/fixtures/formats', process.argv[2] as string)
// Fails if it exists: a fixture is never made again.
mkdirSync(folder)

const [sandbox, push] = [await createSandbox(), await startPushService()]
const relay = await startRelay({ env: { NODBELL_PUSH_HOSTS: push.origin } })
const browser = await startChromium({ push: quickPush(push) })
await browser.context.addInitScript(`{
  const generate = crypto.subtle?.generateKey.bind(crypto.subtle)
  if (generate) crypto.subtle.generateKey = (algorithm, _, uses) => generate(algorithm, true, uses)
}`)
const app = await openInvite(browser, relay.origin, relay.invite)
await app.turnOnNotifications()
await pairInApp(sandbox, app, relay.origin)
const tablet = await pair(relay.origin, 'Tablet', app.addDevice, 'device')

await sandbox.nodbell(['config', 'set', 'deny-after', '45m'])
await sandbox.nodbell(['send', 'To be deleted'])
await tablet.call(api.deleteEvent, await waitForCard(tablet, () => true).then(({ id }) => ({ id })))
writeFileSync(join(sandbox.project, 'report.txt'), 'All 12 checks passed.')
await sandbox.nodbell(['send', 'The report', '--file', 'report.txt'])

const turn = { session_id: 'finished-conversation' }
await startHook(sandbox, payload('UserPromptSubmit', { ...turn, prompt: 'Tidy the cache' })).exited
await startHook(sandbox, payload('Stop', { ...turn, last_assistant_message: 'The cache is tidy.' })).exited
await app.page.getByRole('link', { name: 'The cache is tidy.' }).waitFor()

const ask = (command: string) => startHook(sandbox, payload('PermissionRequest.Bash', { tool_input: { command } }))
const answered = ask('make answered')
await app.press('make answered', 'Allow')
await answered.exited
await app.card('make answered').and(app.page.locator('[data-status="delivered"]')).waitFor()
const waiting = ask('make waiting')
await app.press('make waiting', 'Deny with a reason…')
await app.page.getByLabel('Reason').fill('Typed and not yet sent')
writeFileSync(join(folder, 'app.json'), await app.page.evaluate(dumpDatabase))

await relay.kill()
writeFileSync(join(sandbox.project, 'queued.txt'), 'It waited on the machine.')
await sandbox.nodbell(['send', 'Sent while the relay was down', '--file', 'queued.txt'])
await waiting.kill('SIGTERM')
await until('its receipt in the queue', () =>
  readdirSync(sandbox.nodbellHome, { recursive: true, encoding: 'utf8' }).some((path) => path.includes('-receipt')),
)
// A link's notes are about the processes of one host, and a link starts without them too.
cpSync(sandbox.nodbellHome, join(folder, 'machine'), {
  recursive: true,
  filter: (path) => !/\/(bin|log|links)$/.test(path),
})
// The fixture names neither this host nor its folders.
for (const entry of readdirSync(join(folder, 'machine'), { recursive: true, withFileTypes: true })) {
  if (!entry.isFile()) continue
  const file = join(entry.parentPath, entry.name)
  const text = readFileSync(file, 'utf8').replaceAll(sandbox.dir, '/home/user')
  writeFileSync(file, text.replace(/"host": ".*"/, '"host": "build-box"'))
}

await relay.command(['backup', join(folder, 'relay.backup')])
await sandbox.run('tar', ['--create', '--file=data.tar', '--owner=0', '--group=0', '-C', relay.dataDir, '.'])
const params = { [constants.BROTLI_PARAM_LGWIN]: 24, [constants.BROTLI_PARAM_QUALITY]: 9 }
const archive = readFileSync(join(sandbox.project, 'data.tar'))
writeFileSync(join(folder, 'relay-data.tar.br'), brotliCompressSync(archive, { params }))

await Promise.all([browser, relay, push, sandbox].map((part) => part.stop()))
