import { beforeEach, describe, expect, test } from 'vitest'
import { draftOf } from '../../../../test/rigs/members.ts'
import { addPasskey } from '../../../../test/rigs/passkey.ts'
import { testAccount } from '../account.fixture.ts'
import {
  combineRoster,
  extendRoster,
  headOf,
  prepareEvent,
  sealEvent,
  signEntry,
  unsealPreview,
  usablePasskeys,
  verifyRoster,
} from '../index.ts'

/** The branch that the relay lost, and the one that it took afterwards. */
let lost
let later
let phone
let laptop
let tablet
let machine

beforeEach(async () => {
  lost = await testAccount()
  phone = lost.phone
  laptop = await lost.add('device')
  tablet = await lost.add('device')
  machine = await lost.add('machine')
  later = lost.fork()
})

const idsOf = (members) => members.map(({ id }) => id).toSorted()
const remove = (branch, signer, { id }) => branch.append(signer, { op: 'remove', member: id })
const stateOf = async (own, other) => (await combineRoster(own.roster, other.entries.slice(1))).state
const mergeBy = (signer) => signEntry(signer, lost.roster, { op: 'merge', branch: headOf(later.roster).hash })

/** The merged roster as each side has it, after checking that both have the same members. */
async function merged(signer = machine) {
  const merge = await mergeBy(signer)
  const here = await extendRoster(lost.roster, [...later.entries.slice(1), merge])
  const there = await extendRoster(later.roster, [...lost.entries.slice(1), merge])
  expect([idsOf(there.members), headOf(there)]).toEqual([idsOf(here.members), headOf(here)])
  return [here, there]
}

async function expectMembers(...members) {
  expect(idsOf((await merged())[0].members)).toEqual(idsOf(members))
}

describe('a merge', () => {
  test('keeps the newcomers and the removals of both branches', async () => {
    const [one, other] = [await lost.add('machine', laptop), await later.add('machine', laptop)]
    await remove(lost, laptop, phone)
    await remove(later, laptop, tablet)
    expect(await stateOf(lost, later)).toBe('forked')
    await expectMembers(laptop, machine, one, other)
  })

  test('can be signed by a machine that only the lost branch knows', async () => {
    const newcomer = await lost.add('machine')
    await later.add('machine')
    expect((await merged(newcomer))[1].members).toHaveLength(6)
  })

  test('keeps out whoever a removed device let in on the other branch, and whoever those let in', async () => {
    await remove(lost, laptop, phone)
    const accomplice = await later.add('device', phone)
    await later.add('device', accomplice)
    await remove(later, accomplice, accomplice)
    await expectMembers(laptop, tablet, machine)
  })

  test('keeps a new phone that removed the old one which had added it', async () => {
    const next = await lost.add('device', phone)
    await remove(lost, next, phone)
    const other = await later.add('machine', tablet)
    await expectMembers(laptop, tablet, machine, next, other)
  })

  test("does not bring a removed member's key back through a second entry for it", async () => {
    const twice = await lost.add('device', laptop)
    const { role, signKey, sealKey, name } = lost.roster.members.at(-1)
    await later.append(tablet, { op: 'add', role, signKey, sealKey, name })
    await remove(lost, laptop, twice)
    await expectMembers(phone, laptop, tablet, machine)
  })

  test('keeps a removal whose signer was itself removed on the other branch', async () => {
    await remove(lost, laptop, phone)
    await remove(later, tablet, laptop)
    await expectMembers(tablet, machine)
  })

  test('is not taken from a removed device, nor from its accomplice', async () => {
    await remove(lost, laptop, phone)
    const accomplice = await later.add('device', phone)
    for (const signer of [phone, accomplice]) {
      const entries = [...later.entries.slice(1), await mergeBy(signer)]
      await expect(extendRoster(lost.roster, entries)).rejects.toMatchObject({ code: 'bad_entry' })
    }
  })

  test('leaves readable what was signed on either branch', async () => {
    const sealedOn = async ({ roster }) => {
      const event = await prepareEvent(machine, draftOf())
      const { keys, preview } = await sealEvent(machine, roster, event)
      return { id: event.draft.id, key: keys[laptop.id], preview }
    }
    await lost.add('machine')
    await later.add('machine')
    const records = [await sealedOn(lost), await sealedOn(later)]
    await expect(unsealPreview(laptop, lost.roster, records[1])).rejects.toMatchObject({ code: 'old_head' })
    await remove(lost, laptop, machine)
    for (const roster of await merged(laptop))
      for (const record of records) expect((await unsealPreview(laptop, roster, record)).machine.id).toBe(machine.id)
  })

  test("gives a passkey no early place under a machine's policy", async () => {
    const on = (branch, device) =>
      addPasskey({ append: (change) => branch.append(device, change).then(() => branch.roster) })
    const accepted = await on(lost, laptop)
    const policy = { level: 'always', since: lost.roster.hashes.length, head: headOf(lost.roster).hash }
    await on(later, tablet)
    for (const roster of await merged()) expect(idsOf(await usablePasskeys(roster, policy))).toEqual([accepted.id])
  })

  test('is verified from the first entry in either order', async () => {
    await remove(lost, laptop, phone)
    await later.add('device', phone)
    const entries = [...later.entries, ...lost.entries.slice(1), await mergeBy(machine)]
    expect(idsOf((await verifyRoster(entries)).members)).toEqual(idsOf([laptop, tablet, machine]))
  })
})

describe('a removal by a removed device', () => {
  beforeEach(() => remove(lost, laptop, phone))

  test('counts only once a member has built on it', async () => {
    await remove(later, phone, machine)
    expect(await stateOf(lost, later)).toBe('contested')
    await later.add('machine', phone)
    expect(await stateOf(lost, later)).toBe('contested')
    await later.add('machine', tablet)
    expect(await stateOf(lost, later)).toBe('forked')
  })

  test('cannot take with it the members that it had added', async () => {
    const early = await verifyRoster(lost.entries.slice(0, 2))
    const entry = await signEntry(phone, early, { op: 'remove', member: phone.id })
    expect((await combineRoster(lost.roster, [entry])).state).toBe('contested')
  })

  test.each(['itself', 'an accomplice'])('never counts against its remover, when signed by %s', async (who) => {
    await remove(later, who === 'itself' ? phone : await later.add('device', phone), laptop)
    await later.add('machine', tablet)
    expect(await stateOf(lost, later)).toBe('contested')
  })
})
