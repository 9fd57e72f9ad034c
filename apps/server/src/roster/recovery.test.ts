import { PassThrough, Readable } from 'node:stream'
import { buffer } from 'node:stream/consumers'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import {
  api,
  call,
  connect,
  devicesOf,
  headOf,
  limits,
  MINUTE,
  memoryStore,
  passedThrough,
  restoreAccount,
} from '#protocol'
import { addMember } from '../../../../test/rigs/members.ts'
import { outcome } from '../../test/calls.ts'
import { onBothDatabases } from '../../test/harness.ts'
import { removeAccount } from '../accounts/queries.ts'
import { writeBackup } from '../commands/backup.ts'
import { restoreBackup } from '../commands/restore.ts'

const idsOf = (members) => members.map((member) => member.self?.id ?? member.id).toSorted()
const remove = (device, member) => device.append({ op: 'remove', member: member.self.id })
const through = async (member, transport) =>
  connect(
    member.self,
    { ...member.relay, transport },
    memoryStore({ roster: await member.roster(), entries: await member.entries() }),
  )
const reach = (member) => outcome(member.sync())

onBothDatabases((world, isPostgres) => {
  const wipe = ({ self }) => world.store.write((write) => removeAccount(write, self.account))

  /** Takes a backup. Resolves to a function that puts the relay back to it. */
  async function backUp(member) {
    const output = new PassThrough()
    const [bytes] = await Promise.all([buffer(output), writeBackup(world.store, output)])
    return async () => {
      await wipe(member)
      await restoreBackup(world.store, Readable.from([bytes]))
    }
  }

  async function wipeAndRestore(device, unconfirmed = []) {
    await wipe(device)
    await restoreAccount(device, await world.invite(), unconfirmed)
  }

  async function household() {
    const { phone, machine } = await world.account()
    const [laptop, tablet] = [await addMember(phone, 'device'), await addMember(phone, 'device')]
    await Promise.all([laptop.sync(), machine.sync()])
    return { phone, laptop, tablet, machine }
  }

  async function expectMembers(...members) {
    // Twice, since the first to call may learn something from the last.
    for (const member of members) await member.sync()
    for (const member of members) expect(idsOf((await member.sync()).members)).toEqual(idsOf(members))
  }

  describe.each(['a wipe', 'an old backup'])('after %s, when the tablet has not heard of a removal', (loss) => {
    async function afterLoss(meanwhile = async () => {}) {
      const members = await household()
      const goBack = await backUp(members.phone)
      await remove(members.laptop, members.phone)
      const extra = await meanwhile(members)
      await (loss === 'a wipe' ? wipeAndRestore(members.tablet) : goBack())
      return { ...members, extra }
    }

    test('the laptop that knew brings it back, though the roster has forked since', async () => {
      const { phone, laptop, tablet, machine } = await afterLoss()
      const accomplice = await addMember(phone, 'device')
      const newcomer = await addMember(tablet, 'machine')
      await expectMembers(laptop, tablet, machine, newcomer)
      expect([await reach(phone), await reach(accomplice)]).toEqual(['member_removed', 'member_removed'])
    })

    test('a machine that the relay has never heard of brings it back by itself', async () => {
      const { phone, tablet, extra } = await afterLoss(({ laptop }) => addMember(laptop, 'machine'))
      await addMember(tablet, 'machine')
      expect(await reach(phone)).toBe('ok')
      expect([await reach(extra), await reach(phone)]).toEqual(['ok', 'member_removed'])
    })

    test('the removed phone cannot put the laptop out for good', async () => {
      const { phone, laptop, tablet, machine } = await afterLoss(({ machine }) => machine.sync())
      await remove(phone, laptop)
      expect([await reach(laptop), await reach(machine)]).toEqual(['roster_forked', 'roster_forked'])
      await wipeAndRestore(laptop)
      await expectMembers(laptop, tablet, machine)
      expect(await reach(phone)).toBe('roster_forked')
    })
  })

  test('a restore lets back only the confirmed devices, and the others are never members at that relay', async () => {
    const { phone, laptop, tablet, machine } = await household()
    await wipe(tablet)
    const afterEachCall = []
    const transport = async (request) => {
      const response = await world.relay.transport(request)
      afterEachCall.push(await reach(phone))
      return response
    }
    await restoreAccount(await through(tablet, transport), await world.invite(), [phone.self.id])
    expect(new Set(afterEachCall)).toEqual(new Set(['member_removed']))
    await expectMembers(laptop, tablet, machine)
  })

  test('a restore that another device got in before still removes, and leaves its invite unspent', async () => {
    const { phone, laptop, tablet, machine } = await household()
    await wipeAndRestore(laptop)
    const invite = await world.invite()
    await restoreAccount(tablet, invite, [phone.self.id])
    await expectMembers(laptop, tablet, machine)
    await wipe(tablet)
    expect(await outcome(restoreAccount(tablet, invite, []))).toBe('ok')
  })

  test('a removed device cannot fork the roster of a relay that knows, nor read what came after', async () => {
    const { phone, laptop, tablet, machine } = await household()
    const goBack = await backUp(phone)
    await remove(phone, tablet)
    await goBack()
    await remove(laptop, phone)
    const newcomer = await addMember(laptop, 'machine')
    const heard = []
    const transport = async (request) => {
      const response = await world.relay.transport(request)
      heard.push(response.body)
      return response
    }
    expect(await reach(await through(phone, transport))).toBe('member_removed')
    const entries = (await phone.entries()).slice(1)
    expect(await outcome(call(world.relay, api.appendRoster, { id: phone.self.account, entries }))).toBe('old_head')
    const [removal, addition] = (await laptop.entries()).slice(-2)
    expect([heard.join().includes(removal), heard.join().includes(addition)]).toEqual([true, false])
    await expectMembers(laptop, tablet, machine, newcomer)
  })

  test('removing a member that another device has just removed is no error', async () => {
    const { phone, laptop, tablet, machine } = await household()
    for (const device of [laptop, tablet, tablet]) await remove(device, machine)
    await expectMembers(phone, laptop, tablet)
  })

  test('rosters that are too large together count as contested, and a restore ends that', async () => {
    const { phone, laptop, tablet, machine } = await household()
    const goBack = await backUp(phone)
    const spare = await addMember(laptop, 'device')
    await remove(laptop, phone)
    await goBack()
    while (devicesOf(await phone.roster()).length < limits.devices) await addMember(phone, 'device')
    expect(await reach(laptop)).toBe('roster_forked')
    await wipeAndRestore(laptop)
    await expectMembers(laptop, tablet, machine, spare)
  })

  test('several members that heal one fork at once all get through', async () => {
    const { phone, laptop, tablet, machine } = await household()
    const goBack = await backUp(phone)
    const newcomer = await addMember(laptop, 'machine')
    await machine.sync()
    await goBack()
    await remove(tablet, phone)
    expect(await Promise.all([laptop, machine, newcomer].map(reach))).toEqual(['ok', 'ok', 'ok'])
    await expectMembers(laptop, tablet, machine, newcomer)
  })

  // What this tests does not depend on the database, and it takes long.
  if (isPostgres) return
  describe('over any history', () => {
    const kinds = ['add', 'add', 'remove', 'remove', 'sync', 'backup', 'go back', 'go back', 'wipe', 'steal', 'steal']
    const steps = fc.array(fc.tuple(fc.constantFrom(...kinds), fc.nat(99), fc.nat(99)), { minLength: 6, maxLength: 14 })

    /** Plays a history. A member is offline for as long as no step picks it. */
    async function play(history) {
      const first = await household()
      const members = Object.values(first)
      const devices = new Set([first.phone, first.laptop, first.tablet])
      const adders = new Map()
      /** Those that the user removed, each with the head that its first removal made. */
      const removals = new Map()
      const accomplices = new Map()
      const backups = [await backUp(first.phone)]
      const isTrusted = (member) => !removals.has(member) && !accomplices.has(member)
      const pick = (list, index) => list[index % list.length]
      const known = new Map()

      async function noteRemoval(device, member) {
        if (!removals.has(member)) removals.set(member, headOf(await device.roster()))
      }

      const actions = {
        async add(device, index) {
          const member = await addMember(device, index % 3 ? 'machine' : 'device')
          members.push(member)
          if (index % 3 === 0) devices.add(member)
          adders.set(member, device)
        },
        async remove(device, index) {
          const ids = idsOf((await device.sync()).members)
          const member = pick(
            members.filter((one) => one !== device && ids.includes(one.self.id)),
            index,
          )
          if (member) await remove(device, member).then(() => noteRemoval(device, member))
        },
        sync: (_, index) => pick(members, index).sync(),
        backup: async (device) => backups.push(await backUp(device)),
        'go back': (_, index) => pick(backups, index)(),
        async wipe(device, index) {
          const others = idsOf(devicesOf(await device.roster())).filter((id) => id !== device.self.id)
          const unconfirmed = members.filter(({ self }) => others.includes(self.id)).slice(0, index % 2)
          await wipeAndRestore(device, idsOf(unconfirmed))
          for (const member of unconfirmed) await noteRemoval(device, member)
        },
        async steal(_, index) {
          const thief = pick(
            [...removals.keys()].filter((one) => devices.has(one)),
            index,
          )
          if (!thief) return
          const accomplice = await addMember(thief, 'device')
          members.push(accomplice)
          accomplices.set(accomplice, thief)
        },
      }

      for (const [kind, who, index] of history) {
        world.clock.advance(MINUTE)
        const device = pick([...devices].filter(isTrusted), who)
        const result = await outcome(actions[kind](device, index))
        expect(['ok', 'member_removed', 'roster_forked']).toContain(result)
        for (const member of members) {
          const removed = Object.keys((await member.roster()).removed)
          expect(removed).toEqual(expect.arrayContaining(known.get(member) ?? []))
          known.set(member, removed)
        }
      }
      // A member whose adder was removed may have joined unseen by the remover, and then has to pair again.
      const isSafe = (member) => isTrusted(member) && (!adders.has(member) || isSafe(adders.get(member)))
      return { members, devices, removals, accomplices, known, isTrusted, isSafe }
    }

    test('every removal that a member knows holds, no accomplice stays, and nobody else is locked out', async () => {
      const seen = { merges: 0, accomplices: 0 }
      const property = fc.asyncProperty(steps, async (history) => {
        const { members, devices, removals, accomplices, known, isTrusted, isSafe } = await play(history)
        const trusted = members.filter(isTrusted)
        for (const member of [...trusted, ...trusted]) {
          world.clock.advance(MINUTE)
          // What the app tells the user to do.
          if ((await reach(member)) === 'roster_forked' && devices.has(member)) await wipeAndRestore(member)
        }
        const results = await Promise.all(trusted.map(reach))
        const working = trusted.filter((_, index) => results[index] === 'ok')
        expect(idsOf(working)).toEqual(expect.arrayContaining(idsOf(trusted.filter(isSafe))))

        for (const member of working) {
          const roster = await member.roster()
          expect(idsOf(roster.members)).toEqual(idsOf((await working[0].roster()).members))
          const out = [
            ...members.filter(({ self }) => known.get(member).includes(self.id)),
            ...[...accomplices].filter(([, thief]) => passedThrough(roster, removals.get(thief))).map(([one]) => one),
          ]
          for (const one of out) expect(idsOf(roster.members)).not.toContain(one.self.id)
          if (member !== working[0]) continue
          for (const one of out) expect(await reach(one)).not.toBe('ok')
          seen.merges += roster.parents ? 1 : 0
          seen.accomplices += out.filter((one) => accomplices.has(one)).length
        }
        await wipe(members[0])
      })
      await fc.assert(property, { seed: 1, numRuns: 25 })
      expect(Math.min(seen.merges, seen.accomplices)).toBeGreaterThan(1)
    }, 120_000)
  })
})
