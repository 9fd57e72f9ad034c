import { expect, test } from 'vitest'
import { answerChallenge, sendAnswer, vouchChallenge } from '#protocol'
import { startHook, waitForCard } from '../rigs/machine.ts'
import { addMember } from '../rigs/members.ts'
import { addPasskey } from '../rigs/passkey.ts'
import { payload } from '../rigs/payloads.ts'
import { openDesk, printed, useServices } from './desk.ts'

const services = useServices()
const run = (command) => payload('PermissionRequest.Bash', { tool_input: { command } })
const allow = { kind: 'allow' }
const challengeFor = (card, decision = allow) => answerChallenge(card.id, card.preview.body, decision)

async function guardedDesk(level) {
  const desk = await openDesk(services)
  const passkey = await addPasskey(desk.phone)
  expect((await desk.sandbox.nodbell(['config', 'set', 'passkey', level], { input: 'y\n' })).stdout).toContain(
    `passkey: ${level}`,
  )
  async function expectRefused(device, card, assertion) {
    await sendAnswer(device, card, allow, assertion)
    const after = await waitForCard(device, ({ id, record }) => id === card.id && record.state !== 'answered')
    expect(after.receipt).toMatchObject({ state: 'waiting', reason: 'passkey_required' })
  }
  return { ...desk, passkey, expectRefused }
}

test('the check cannot be turned on before a device has a passkey', async () => {
  const { sandbox } = await openDesk(services)
  expect(await sandbox.nodbell(['config', 'set', 'passkey', 'always'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('No device has a passkey'),
  })
})

test('a flagged request needs a verified assertion of that very decision, and a plain one needs none', async () => {
  const { ask, phone, passkey, expectRefused } = await guardedDesk('flagged')
  const plain = await ask(run('ls'))
  expect(plain.card.preview.oneTap).toBe(false)
  await plain.answer(allow)
  expect(await printed(plain.hook)).toEqual({ behavior: 'allow' })

  const { hook, card } = await ask(run('sudo ls'))
  await expectRefused(phone, card)
  await expectRefused(phone, card, passkey.assert(await challengeFor(plain.card)))
  await expectRefused(phone, card, passkey.assert(await challengeFor(card, { kind: 'deny' })))
  await expectRefused(phone, card, passkey.assert(await challengeFor(card), { flags: 0b001 }))
  await expectRefused(
    phone,
    card,
    passkey.assert(await challengeFor(card), { origin: 'https://elsewhere.example.com' }),
  )
  await sendAnswer(phone, card, allow, passkey.assert(await challengeFor(card)))
  expect(await printed(hook)).toEqual({ behavior: 'allow' })
})

test('a later device and its passkey count only once an accepted passkey has vouched', async () => {
  const { ask, phone, passkey, expectRefused } = await guardedDesk('flagged')
  const tablet = await addMember(phone, 'device')
  const later = await addPasskey(tablet)
  const vouch = async (by) => ({
    op: 'vouch',
    subject: later.id,
    assertion: by.assert(await vouchChallenge(phone.self.account, later.id)),
  })
  await tablet.append(await vouch(later))
  await tablet.append({
    ...(await vouch(later)),
    assertion: { ...(await vouch(later)).assertion, passkey: passkey.id },
  })

  await expectRefused(tablet, (await ask(run('ls'))).card)
  const { hook, card } = await ask(run('sudo ls'))
  await expectRefused(tablet, card, later.assert(await challengeFor(card)))
  await phone.append(await vouch(passkey))
  await sendAnswer(tablet, card, allow, later.assert(await challengeFor(card)))
  expect(await printed(hook)).toEqual({ behavior: 'allow' })
})

test('a passkey that an accepted device makes later does not count by itself', async () => {
  const { ask, phone, expectRefused } = await guardedDesk('always')
  const later = await addPasskey(phone)
  const { hook, card, answer } = await ask(run('ls'))
  await expectRefused(phone, card, later.assert(await challengeFor(card)))
  await answer({ kind: 'deny' })
  expect(await printed(hook)).toMatchObject({ behavior: 'deny' })
})

test('with its only passkey gone the check is a fault, Deny still works, and setting it again ends that', async () => {
  const { ask, phone, sandbox } = await guardedDesk('flagged')
  const set = (level, input) => sandbox.nodbell(['config', 'set', 'passkey', level], { input })
  const finding = async () =>
    JSON.parse((await sandbox.nodbell(['doctor', '--json'])).stdout).findings.find(({ check }) => check === 'passkey')
  expect(await finding()).toMatchObject({ status: 'ok' })
  const tablet = await addMember(phone, 'device', 'Tablet')
  const later = await addPasskey(tablet)
  const denied = await ask(run('sudo ls'))
  await tablet.append({ op: 'remove', member: phone.self.id })
  await sendAnswer(tablet, denied.card, { kind: 'deny' })
  expect(await printed(denied.hook)).toMatchObject({ behavior: 'deny' })

  expect(await set('flagged', 'n\n')).toMatchObject({ code: 1, stdout: expect.stringMatching(/Tablet.*is new/) })
  expect(await set('always', 'n\n')).toMatchObject({ code: 0, stderr: expect.stringContaining('Only the level') })
  expect(await finding()).toMatchObject({ status: 'fault', message: expect.stringContaining('set passkey always') })
  await set('always', 'y\n')
  expect(await finding()).toMatchObject({ status: 'ok' })
  const hook = startHook(sandbox, run('sudo id'))
  const card = await waitForCard(tablet, ({ preview }) => preview.text === 'sudo id')
  await sendAnswer(tablet, card, allow, later.assert(await challengeFor(card)))
  expect(await printed(hook)).toEqual({ behavior: 'allow' })
})
