import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { admit, currentMember, findNewcomer } from '#protocol'
import { version } from '../../package.json'
import { openDesk, testSandbox, useServices } from '../hook/desk.ts'
import { freePort } from '../rigs/listen.ts'
import { CODE, waitForCard } from '../rigs/machine.ts'
import { addMember, firstDevice, relayAt } from '../rigs/members.ts'

const services = useServices()
const newPhone = async () => firstDevice(relayAt(services.relay.origin), await services.relay.newInvite())

async function pairBy(sandbox, phone, address, input) {
  const pair = sandbox.startNodbell(['pair', address, '--no-install'], { input })
  const code = await pair.waitFor(CODE)
  const { check } = await admit(phone, await findNewcomer(phone, code, 'machine'))
  return { code, check, result: await pair.exited }
}

test('pairing shows the check characters, keeps its files private, and sends a first notice', async () => {
  const [sandbox, phone] = [await testSandbox(), await newPhone()]
  const { code, check, result } = await pairBy(
    sandbox,
    phone,
    ` ${services.relay.origin.replace('http://', '')}/ `,
    'maybe\n Y \r\n',
  )
  expect(result).toMatchObject({ code: 0, stdout: expect.stringContaining(check) })
  await waitForCard(phone, ({ preview }) => preview.title === 'Paired')
  const files = ['', ...readdirSync(sandbox.nodbellHome, { recursive: true })].map((name) =>
    join(sandbox.nodbellHome, name),
  )
  expect(files.filter((file) => statSync(file).mode & 0o077)).toEqual([])
  await expect(findNewcomer(phone, code, 'machine')).rejects.toMatchObject({ code: 'code_used' })
})

test.each([
  ['the characters differ', '', 'n\n', 'someone else may have taken'],
  ['nobody confirms', '', '', 'Standard input ended'],
  ['another account than the pinned one answers', `#${'A'.repeat(22)}`, 'y\n', 'Another account'],
])('nothing is stored, and no member is left, when %s', async (_, pin, input, cause) => {
  const [sandbox, phone] = [await testSandbox(), await newPhone()]
  const { result } = await pairBy(sandbox, phone, services.relay.origin + pin, input)
  expect((await phone.sync()).members).toHaveLength(1)
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) })
  expect(await sandbox.nodbell(['status'])).toMatchObject({ code: 1, stdout: expect.stringContaining('not paired') })
})

test('Ctrl-C at the check characters leaves no member', async () => {
  const [sandbox, phone] = [await testSandbox(), await newPhone()]
  const pair = sandbox.startNodbell(['pair', services.relay.origin, '--no-install'])
  await admit(phone, await findNewcomer(phone, await pair.waitFor(CODE), 'machine'))
  await pair.waitFor(/y\/n/)
  expect(await pair.kill('SIGINT')).toMatchObject({ code: 1, stderr: expect.stringContaining('Not paired') })
  expect((await phone.sync()).members).toHaveLength(1)
})

test('an export is noted in the roster, and doctor faults a secret that is older than the removal of a device', async () => {
  const { sandbox, phone, machine } = await openDesk(services)
  const tablet = await addMember(phone, 'device', 'Lost tablet')
  async function findingFor(NODBELL_SECRET) {
    const { stdout } = await (await testSandbox()).nodbell(['doctor', '--json'], { env: { NODBELL_SECRET } })
    return JSON.parse(stdout).findings.find(({ check }) => check === 'secret')
  }
  const old = (await sandbox.nodbell(['export'])).stdout
  expect(currentMember(await phone.sync(), machine).isExported).toBe(true)
  await phone.append({ op: 'remove', member: tablet.self.id })
  expect(await findingFor(old)).toMatchObject({ status: 'fault', message: expect.stringContaining('Lost tablet') })
  expect(await findingFor((await sandbox.nodbell(['export'])).stdout)).toMatchObject({ status: 'ok' })
})

test('a paired machine names its account, and keeps it or leaves it for another', async () => {
  const { sandbox, phone, machine } = await openDesk(services)
  const file = join(sandbox.nodbellHome, 'machine.json')
  const before = readFileSync(file, 'utf8')
  expect((await sandbox.nodbell(['pair', services.relay.origin, '--no-install'], { input: 'n\n' })).stdout).toContain(
    phone.self.account,
  )
  expect(readFileSync(file, 'utf8')).toBe(before)

  const other = await newPhone()
  await pairBy(sandbox, other, services.relay.origin, 'y\ny\n')
  expect((await sandbox.nodbell(['status'])).stdout).toContain(other.self.account)
  expect((await phone.sync()).removed).toHaveProperty(machine)
})

test('unpair leaves the roster, and works with the relay down', async () => {
  const [online, offline] = [await openDesk(services), await openDesk(services)]
  await online.sandbox.nodbell(['install'])
  expect(await online.sandbox.nodbell(['unpair'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('hooks stay'),
    stderr: '',
  })
  expect((await online.phone.sync()).removed).toHaveProperty(online.machine)

  await offline.sandbox.nodbell(['uninstall'])
  await services.relay.kill('SIGKILL')
  const result = await offline.sandbox.nodbell(['unpair'])
  await services.relay.restart()
  expect(result).toMatchObject({ code: 0, stdout: 'Unpaired.\n', stderr: expect.stringContaining('remove it there') })
  expect(readdirSync(offline.sandbox.nodbellHome)).not.toContain('machine.json')
})

test('status names each device that cannot be rung, and a machine that was removed', async () => {
  const { sandbox, phone, machine } = await openDesk(services)
  expect(await sandbox.nodbell(['status'])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/build-box.*reachable.*Phone: has no push subscription/s),
  })
  await phone.append({ op: 'remove', member: machine })
  expect(await sandbox.nodbell(['status'])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('was removed from the account'),
  })
})

test('a wrong address says what is wrong with it', async () => {
  const sandbox = await testSandbox()
  const failure = async (address) => (await sandbox.nodbell(['pair', address])).stderr
  expect(await failure('ftp://example.com')).toContain('not the address of a relay')
  expect(await failure(`${services.relay.origin}#short`)).toContain('not an account')
  expect(await failure(`127.0.0.1:${await freePort()}`)).toMatch(/cannot be reached.*ECONNREFUSED/)
  expect(await failure(services.push.origin)).toContain('not a nodbell relay')
})

test('help and errors follow the locale', async () => {
  const sandbox = await testSandbox()
  const env = { LANG: 'ja_JP.UTF-8' }
  expect((await sandbox.nodbell(['--version'])).stdout).toBe(`${version}\n`)
  expect((await sandbox.nodbell(['--help'])).stdout).toMatch(/^ {2}pair +Join your account/m)
  expect((await sandbox.nodbell(['pair', '--help'], { env })).stdout).toContain('使い方: nodbell pair')
  expect((await sandbox.nodbell(['pair', `127.0.0.1:${await freePort()}`], { env })).stderr).toContain(
    'リレーに接続できません',
  )
  expect(await sandbox.nodbell(['piar'])).toMatchObject({
    code: 64,
    stderr: expect.stringContaining('no command "piar"'),
  })
})
