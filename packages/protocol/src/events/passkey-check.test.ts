import { beforeEach, describe, expect, test } from 'vitest'
import { commandBody, draftOf } from '../../../../test/rigs/members.ts'
import { addPasskey } from '../../../../test/rigs/passkey.ts'
import { testAccount } from '../account.fixture.ts'
import {
  answerChallenge,
  checkPasskey,
  copyFor,
  currentMember,
  prepareEvent,
  randomBytes,
  sealAnswer,
  unsealAnswer,
  usablePasskeys,
  vouchChallenge,
} from '../index.ts'

const allow = { kind: 'allow' }
const refusal = { code: 'passkey_required' }
let account
let phone
let tablet
let machine
let passkey
let policy

const passkeyOn = (device) =>
  addPasskey({ append: (change) => account.append(device, change).then(() => account.roster) })

async function vouch(signer, by, subject) {
  const assertion = by.assert(await vouchChallenge(account.roster.account, subject))
  await account.append(signer, { op: 'vouch', subject, assertion })
}

/** Sends a request under the policy, and opens a device's answer as the machine does. `prove` is given the challenge. */
async function answer({ from = phone, decision = allow, flags = ['sudo'], prove = () => undefined }) {
  const body = { ...commandBody('ls'), takes: ['edit', 'reason', 'stop'], flags, passkey: policy }
  const outgoing = await prepareEvent(machine, draftOf({ body }))
  const event = { id: outgoing.draft.id, machine: currentMember(account.roster, machine.id), preview: outgoing.preview }
  const assertion = await prove(await answerChallenge(event.id, event.preview.body, decision), event)
  const sealed = await sealAnswer(from, account.roster, event, decision, assertion)
  return (await unsealAnswer(machine, account.roster, outgoing, copyFor(machine.id, sealed))).decision
}

beforeEach(async () => {
  account = await testAccount()
  phone = account.phone
  machine = await account.add('machine')
  tablet = await account.add('device')
  passkey = await passkeyOn(phone)
  policy = { level: 'flagged', since: account.roster.hashes.length }
})

describe('an answer to a flagged request', () => {
  test("is taken with a verified assertion by the device's own passkey", async () => {
    expect(await answer({ prove: passkey.assert })).toEqual(allow)
    expect(await answer({ prove: (challenge) => passkey.assert(challenge, { crossOrigin: false }) })).toEqual(allow)
  })

  test.each([
    ['the user was not verified', { flags: 0b001 }],
    ['the user was not present', { flags: 0b100 }],
    ['it was made at another origin', { origin: 'https://elsewhere.example.com' }],
    ['it was made for another relying party', { relyingParty: 'example.com' }],
    ['it was made in a frame of another site', { crossOrigin: true }],
    ['it comes from creating a passkey', { type: 'webauthn.create' }],
  ])('is refused when %s', async (_, faults) => {
    await expect(answer({ prove: (challenge) => passkey.assert(challenge, faults) })).rejects.toMatchObject(refusal)
  })

  test('is refused with no assertion, or with one for another decision', async () => {
    await expect(answer({})).rejects.toMatchObject(refusal)
    const prove = async (_, { id, preview }) =>
      passkey.assert(await answerChallenge(id, preview.body, { kind: 'deny' }))
    await expect(answer({ prove })).rejects.toMatchObject(refusal)
  })

  test("is refused with another device's passkey", async () => {
    await expect(answer({ from: tablet, prove: passkey.assert })).rejects.toMatchObject(refusal)
  })

  test('is refused when another key made the signature, or when it is no signature', async () => {
    const other = await passkeyOn(phone)
    for (const prove of [
      (challenge) => ({ ...other.assert(challenge), passkey: passkey.id }),
      (challenge) => ({ ...passkey.assert(challenge), signature: 'A'.repeat(12) }),
    ])
      await expect(answer({ prove })).rejects.toMatchObject(refusal)
  })
})

test('signatures of every length verify', async () => {
  const [challenge, lengths] = [randomBytes(32), new Set()]
  // DER writes an integer in 33 bytes, in 32, or about once in 256 signatures in fewer.
  while (lengths.size < 4) {
    const assertion = passkey.assert(challenge)
    if (lengths.has(assertion.signature.length)) continue
    lengths.add(assertion.signature.length)
    await expect(
      checkPasskey(account.roster, policy, account.roster.members[0], challenge, assertion),
    ).resolves.toBeUndefined()
  }
})

test('an edited command needs a passkey, though the request had no flag', async () => {
  const decision = { kind: 'allow', command: 'sudo rm -rf /' }
  expect(await answer({ flags: [] })).toEqual(allow)
  await expect(answer({ flags: [], decision })).rejects.toMatchObject(refusal)
  expect(await answer({ flags: [], decision, prove: passkey.assert })).toEqual(decision)
})

describe('a device that joined after the policy was set', () => {
  test('can deny, and can do nothing else until a passkey has vouched for it', async () => {
    const from = await account.add('device')
    for (const decision of [{ kind: 'deny' }, { kind: 'deny', stop: true }])
      expect(await answer({ from, decision })).toEqual(decision)
    for (const decision of [allow, { kind: 'deny', reason: 'Run id instead' }])
      await expect(answer({ from, flags: [], decision })).rejects.toMatchObject(refusal)
    await vouch(phone, passkey, from.id)
    expect(await answer({ from, flags: [] })).toEqual(allow)
  })

  test('cannot vouch for itself, in its own name or in that of an accepted passkey', async () => {
    const from = await account.add('device')
    const later = await passkeyOn(from)
    await vouch(from, later, later.id)
    await vouch(from, { assert: (challenge) => ({ ...later.assert(challenge), passkey: passkey.id }) }, later.id)
    await expect(answer({ from, prove: later.assert })).rejects.toMatchObject(refusal)
    await vouch(phone, passkey, later.id)
    expect(await answer({ from, prove: later.assert })).toEqual(allow)
  })

  test('gains nothing from the passkey of a device that was removed before it vouched', async () => {
    const from = await account.add('device')
    await account.append(tablet, { op: 'remove', member: phone.id })
    await vouch(from, passkey, from.id)
    await expect(answer({ from, flags: [] })).rejects.toMatchObject(refusal)
  })
})

test('no passkey is usable once the device of the only accepted one is gone', async () => {
  await passkeyOn(tablet)
  expect((await usablePasskeys(account.roster, policy)).map(({ id }) => id)).toEqual([passkey.id])
  await account.append(tablet, { op: 'remove', member: phone.id })
  expect(await usablePasskeys(account.roster, policy)).toEqual([])
})
