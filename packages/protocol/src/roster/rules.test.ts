import fc from 'fast-check'
import * as v from 'valibot'
import { describe, expect, test } from 'vitest'
import { testAccount } from '../account.fixture.ts'
import {
  decode,
  encode,
  extendRoster,
  generateKeys,
  headOf,
  limits,
  memberAt,
  Name,
  nameOf,
  sealName,
  signEntry,
  unsealName,
  verifyRoster,
} from '../index.ts'

const P256_ORDER = 0xffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551n

describe('a roster', () => {
  test('amounts to the same whether it is verified at once or entry by entry', async () => {
    await fc.assert(
      fc.asyncProperty(fc.array(fc.constantFrom('machine', 'device', 'remove'), { maxLength: 8 }), async (steps) => {
        const account = await testAccount()
        const others = []
        for (const step of steps) {
          if (step !== 'remove') others.push(await account.add(step))
          else if (others.length > 0) await account.append(account.phone, { op: 'remove', member: others.shift().id })
        }
        expect(await verifyRoster(account.entries)).toEqual(account.roster)
        expect(account.roster.members.map(({ id }) => id)).toEqual([account.phone, ...others].map(({ id }) => id))
      }),
      { seed: 1, numRuns: 12 },
    )
  })

  test('is refused when any byte of any entry is changed', async () => {
    const account = await testAccount()
    await account.add('machine')
    await account.add('device')
    await fc.assert(
      fc.asyncProperty(fc.nat(2), fc.nat(), fc.integer({ min: 1, max: 255 }), async (index, position, mask) => {
        const bytes = decode(account.entries[index])
        bytes[position % bytes.length] ^= mask
        await expect(verifyRoster(account.entries.with(index, encode(bytes)))).rejects.toMatchObject({
          code: expect.stringMatching(/forged|bad_entry|old_head/),
        })
      }),
      { seed: 2, numRuns: 150 },
    )
  })

  test('has the same head when a signature is turned into its twin', async () => {
    const account = await testAccount()
    await account.add('machine')
    const bytes = Buffer.from(decode(account.entries[1]))
    const s = BigInt(`0x${bytes.toString('hex', 32, 64)}`)
    bytes.write((P256_ORDER - s).toString(16).padStart(64, '0'), 32, 'hex')
    expect(encode(bytes)).not.toBe(account.entries[1])
    expect(headOf(await verifyRoster([account.entries[0], encode(bytes)]))).toEqual(headOf(account.roster))
  })

  test('lets a machine remove itself, and do nothing else', async () => {
    const account = await testAccount()
    const [machine, other] = [await account.add('machine'), await account.add('machine')]
    await expect(account.add('device', machine)).rejects.toMatchObject({ code: 'bad_entry' })
    await expect(account.append(machine, { op: 'remove', member: other.id })).rejects.toMatchObject({
      code: 'bad_entry',
    })
    await account.append(machine, { op: 'remove', member: machine.id })
    expect([2, 3, 4].map((seq) => memberAt(account.roster, machine.id, seq)?.id)).toEqual([
      machine.id,
      machine.id,
      undefined,
    ])
  })

  test('takes nothing from a removed device, a stranger or another account', async () => {
    const [account, other] = [await testAccount(), await testAccount()]
    const tablet = await account.add('device')
    await account.append(account.phone, { op: 'remove', member: tablet.id })
    await other.add('device')
    await expect(account.add('machine', tablet)).rejects.toMatchObject({ code: 'bad_entry' })
    await expect(account.add('machine', { ...account.phone, keys: other.phone.keys })).rejects.toMatchObject({
      code: 'forged',
    })
    await expect(extendRoster(account.roster, [other.entries[1]])).rejects.toMatchObject({ code: 'bad_entry' })
  })

  test('keeps its last device', async () => {
    const account = await testAccount()
    await expect(account.append(account.phone, { op: 'remove', member: account.phone.id })).rejects.toMatchObject({
      code: 'last_device',
    })
  })

  test('passes over entries that it has, and refuses a gap and a fork with no merge', async () => {
    const account = await testAccount()
    const start = account.roster
    const machine = await account.add('machine')
    const branch = await signEntry(account.phone, account.roster, { op: 'remove', member: machine.id })
    await account.add('machine')
    expect(await extendRoster(account.roster, account.entries.slice(1))).toEqual(account.roster)
    await expect(extendRoster(start, account.entries.slice(2))).rejects.toMatchObject({ code: 'old_head' })
    await expect(extendRoster(account.roster, [branch])).rejects.toMatchObject({ code: 'bad_entry' })
    expect(start.hashes).toHaveLength(1)
  })

  test('refuses a key that is off the curve, or that a member has already', async () => {
    const account = await testAccount()
    const { signKey, sealKey } = await generateKeys({ exportable: false })
    const add = { op: 'add', role: 'device', signKey, sealKey, name: await sealName(account.phone.accountKey, 'x') }
    await expect(
      account.append(account.phone, { ...add, sealKey: encode(new Uint8Array(65).fill(4)) }),
    ).rejects.toMatchObject({ code: 'forged' })
    await account.append(account.phone, add)
    await expect(account.append(account.phone, add)).rejects.toMatchObject({ code: 'already_member' })
  })

  test('holds its limit of devices and of members, and no more', async () => {
    const account = await testAccount()
    while (account.roster.members.length < limits.devices) await account.add('device')
    await expect(account.add('device')).rejects.toMatchObject({ code: 'too_many_devices' })
    while (account.roster.members.length < limits.members) await account.add('machine')
    await expect(account.add('machine')).rejects.toMatchObject({ code: 'too_many_members' })
  })

  test('takes only removals once it is full', async () => {
    const account = await testAccount()
    const machine = await account.add('machine')
    account.roster.hashes.unshift(...Array(limits.rosterEntries - 3).fill('earlier'))
    await account.add('machine')
    await expect(account.add('machine')).rejects.toMatchObject({ code: 'roster_full' })
    await account.append(account.phone, { op: 'remove', member: machine.id })
    expect(account.roster.removed[machine.id].removedAt).toBe(limits.rosterEntries + 1)
  })

  test.each(['export', 'merge'])("cannot be filled with %s entries by a copy of a machine's keys", async (op) => {
    const account = await testAccount()
    const machine = await account.add('machine')
    const change = op === 'merge' ? { op, branch: account.roster.hashes[0] } : { op }
    for (let count = 0; count < limits.entriesPerMachine; count++) await account.append(machine, change)
    await expect(account.append(machine, change)).rejects.toMatchObject({ code: 'roster_full' })
    await account.append(await account.add('machine'), change)
    await account.append(machine, { op: 'remove', member: machine.id })
  })

  test('lets a device rename any member, and a machine none', async () => {
    const account = await testAccount()
    const machine = await account.add('machine')
    const rename = { op: 'rename', member: machine.id, name: await sealName(machine.accountKey, 'build') }
    await expect(account.append(machine, rename)).rejects.toMatchObject({ code: 'bad_entry' })
    await account.append(account.phone, rename)
    expect(await nameOf(machine, account.roster.members[1])).toBe('build')
  })

  test('takes emoji sequences in a name, and no other hidden character', () => {
    const isName = (name) => v.is(Name, name)
    const scotland = '\u{1F3F4}\u{E0067}\u{E0062}\u{E0073}\u{E0063}\u{E0074}\u{E007F}'
    expect(['👩‍💻 box', '👨🏽‍🚀', '❤️', '🏳️‍🌈', '1️⃣', scotland].filter((name) => !isName(name))).toEqual([])
    expect(['a\u200Db', '👩\u200D', 'a\uFE0F', '❤\uFE0F\uFE0F', '👩\u202E💻', 'a\u{E0067}'].filter(isName)).toEqual([])
  })

  test('hides names from whoever lacks the account key', async () => {
    const [account, other] = [await testAccount(), await testAccount()]
    const longest = '機'.repeat(limits.nameCharacters)
    const sealed = await sealName(account.phone.accountKey, longest)
    expect(await unsealName(account.phone.accountKey, sealed)).toBe(longest)
    await expect(unsealName(other.phone.accountKey, sealed)).rejects.toMatchObject({ code: 'forged' })
  })
})
