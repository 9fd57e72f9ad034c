import { eq, gt } from 'drizzle-orm'
import { describe, expect, test } from 'vitest'
import {
  api,
  call,
  decode,
  encode,
  extendRoster,
  findNewcomer,
  formatCode,
  foundAccount,
  generateKeys,
  limits,
  proveMembership,
  randomCode,
  randomId,
  sealName,
  signEntry,
  startPairing,
  verifyRoster,
} from '#protocol'
import { addMember, firstDevice } from '../../../../test/rigs/members.ts'
import {
  follow,
  look,
  noise,
  outcome,
  put,
  reply,
  signIn,
  stateOf,
  subscribe,
  through,
  wait,
} from '../../test/calls.ts'
import { ORIGIN, onBothDatabases } from '../../test/harness.ts'
import { removeAccount } from '../accounts/queries.ts'
import { saveRoster } from '../auth/rosters.ts'
import { insertAll } from '../database/queries.ts'
import { devices, entries, events, invites, mailboxes, sessions, spentNonces, tables } from '../database/schema.ts'

const newKeys = () => generateKeys({ exportable: true })
const firstEntry = async () => (await foundAccount(await newKeys(), 'Phone')).entries[0]

async function addition({ self }, role = 'machine') {
  const { signKey, sealKey } = await newKeys()
  return { op: 'add', role, signKey, sealKey, name: await sealName(self.accountKey, role) }
}

onBothDatabases((world) => {
  const create = (invite, entry) => outcome(call(world.relay, api.createAccount, { invite, entry }))
  const append = ({ self }, list) => outcome(call(world.relay, api.appendRoster, { id: self.account, entries: list }))

  describe('an invite', () => {
    test('works once however it is typed, survives a failed try, and takes a retry', async () => {
      const [invite, entry] = [await world.invite(), await firstEntry()]
      expect(JSON.stringify(await world.db.select().from(invites))).not.toContain(invite)
      expect(await create(invite, noise(200))).toBe('forged')
      expect(await create(` ${formatCode(invite).toLowerCase()}\r\n`, entry)).toBe('ok')
      expect(await create(invite, entry)).toBe('ok')
      expect(await create(invite, await firstEntry())).toBe('invite_used')
    })

    test('makes one account when two use it at once', async () => {
      const [invite, both] = [await world.invite(), [await firstEntry(), await firstEntry()]]
      expect((await Promise.all(both.map((entry) => create(invite, entry)))).toSorted()).toEqual(['invite_used', 'ok'])
    })

    test('that is malformed, unknown or expired says which', async () => {
      const [invite, entry] = [await world.invite(), await firstEntry()]
      world.clock.advance(limits.inviteMs)
      const results = await Promise.all(['x', randomCode(), invite].map((typed) => create(typed, entry)))
      expect(results).toEqual(['bad_code', 'invite_unknown', 'invite_expired'])
    })
  })

  describe('signing in', () => {
    test('spends a nonce once, on any replica, and stores neither an unused nonce nor the token', async () => {
      const phone = await firstDevice(world.relay, await world.invite())
      const prove = async (nonce) => ({
        proof: await proveMembership(phone.self, await phone.roster(), { nonce, origin: ORIGIN }),
      })
      const [{ nonce }, late] = [await phone.call(api.nonce, {}), await phone.call(api.nonce, {})]
      expect(await world.db.$count(spentNonces)).toBe(0)
      const { token } = await call((await world.replica()).relay, api.signIn, await prove(nonce))
      expect(JSON.stringify(await world.db.select().from(sessions))).not.toContain(token)
      const [{ hash }] = await world.db.select().from(sessions)
      expect(await outcome(call(world.relay, api.readPushStatus, {}, { token: hash }))).toBe('signed_out')
      expect(await outcome(call(world.relay, api.readPushStatus, {}, { token }))).toBe('ok')

      const refused = async (bad) =>
        expect(await outcome(call(world.relay, api.signIn, await prove(bad)))).toBe('bad_nonce')
      for (const bad of [nonce, `9${late.nonce}`, '\0']) await refused(bad)
      world.clock.advance(limits.nonceMs)
      await refused(late.nonce)
    })

    test("needs the member's own key", async () => {
      const { phone } = await world.account()
      expect(await outcome(signIn({ ...phone, self: { ...phone.self, keys: await newKeys() } }))).toBe('forged')
    })

    test("needs a proof for the public address or the relay's own loopback port, and without a public address for loopback, whatever host was asked", async () => {
      const { phone } = await world.account()
      await expect(signIn(phone, world.relay, 'https://other.example')).rejects.toMatchObject({
        code: 'wrong_origin',
        facts: { detail: ORIGIN },
      })
      expect(await outcome(signIn(phone, { ...world.relay, origin: 'https://other.example' }))).toBe('wrong_origin')
      expect(await outcome(signIn(phone, world.relay, 'http://localhost:8787'))).toBe('ok')
      expect(await outcome(signIn(phone, world.relay, 'http://localhost:8788'))).toBe('wrong_origin')
      const unnamed = { ...(await world.replica({ NODBELL_PUBLIC_URL: '' })).relay, origin: 'http://nas.example' }
      expect(await outcome(signIn(phone, unnamed, 'http://nas.example'))).toBe('no_public_url')
      expect(await outcome(signIn(phone, unnamed, 'http://localhost:9000'))).toBe('ok')
    })

    test('works from a head older than the member, and keeps only so many sessions', async () => {
      const { phone, machine } = await world.account()
      const roster = await verifyRoster((await phone.call(api.readRoster, { after: 0 })).entries.slice(0, 1))
      const token = await signIn(machine)
      const useOldest = () => outcome(call(world.relay, api.readRoster, { after: 0 }, { token }))
      expect(await useOldest()).toBe('ok')
      for (let n = 0; n <= limits.sessionsPerMember; n++) await signIn({ ...machine, roster: async () => roster })
      expect(await world.db.$count(sessions, eq(sessions.member, machine.self.id))).toBe(limits.sessionsPerMember)
      expect(await useOldest()).toBe('signed_out')
    })
  })

  describe('the roster', () => {
    test('takes one of two entries for the same place, and the loser signs again', async () => {
      const { phone } = await world.account()
      const tablet = await through((await world.replica()).relay, await addMember(phone, 'device'))
      const stale = await signEntry(phone.self, await phone.roster(), await addition(phone))
      await Promise.all([phone, tablet].map(async (device) => device.append(await addition(device))))
      expect(await append(phone, [stale])).toBe('old_head')
      expect((await phone.sync()).members).toHaveLength(5)
    })

    test('stores no entry that a machine signed, and no repeat with a broken signature', async () => {
      const { phone, machine } = await world.account()
      const roster = await phone.roster()
      expect(await append(phone, [await signEntry(machine.self, roster, await addition(phone, 'device'))])).toBe(
        'bad_entry',
      )
      const entry = await signEntry(phone.self, roster, await addition(phone))
      const broken = encode(decode(entry).fill(1, 0, 8))
      expect(await append(phone, [broken, entry])).toBe('forged')
      expect(await append(phone, [entry, broken])).toBe('ok')
      expect((await phone.call(api.readRoster, { after: 2 })).entries).toEqual([entry])
    })

    test('holds as many members and devices as the limits say, and no more', async () => {
      const { phone } = await world.account()
      let roster = await phone.roster()
      const next = async (role) => signEntry(phone.self, roster, await addition(phone, role))
      for (const [role, count, refusal] of [
        ['device', limits.devices - 1, 'too_many_devices'],
        ['machine', limits.members - limits.devices - 1, 'too_many_members'],
      ]) {
        const list = []
        while (list.length < count) {
          list.push(await next(role))
          roster = await extendRoster(roster, list.slice(-1))
        }
        expect([await append(phone, list), await append(phone, [await next(role)])]).toEqual(['ok', refusal])
      }
    })

    test('of a relay that is behind says so at every door, and is brought up to date by a member it never knew', async () => {
      const { phone, machine } = await world.account()
      const yesterday = await phone.roster()
      const newcomer = await addMember(phone, 'machine')
      await machine.sync()
      async function goBack() {
        await world.db.delete(entries).where(gt(entries.seq, 2))
        await saveRoster(world.db, yesterday)
      }
      await goBack()
      const behind = { code: 'relay_behind' }
      await expect(signIn(newcomer)).rejects.toMatchObject(behind)
      expect(await append(phone, [await signEntry(phone.self, await phone.roster(), await addition(phone))])).toBe(
        'relay_behind',
      )
      for (const member of [newcomer, machine]) {
        await goBack()
        expect(await stateOf(phone, await put(member))).toBe('waiting')
      }
    })

    test("cuts a removed member off at once on every replica, and closes a machine's events", async () => {
      const { phone, machine } = await world.account()
      const other = await world.replica()
      const [tablet, remote] = [
        await through(other.relay, await addMember(phone, 'device')),
        await through(other.relay, machine),
      ]
      await subscribe(world, tablet)
      const id = await put(remote)
      const waiting = outcome(wait(remote, id))
      await other.holding(1)
      await phone.append({ op: 'remove', member: machine.self.id })
      expect([await waiting, await outcome(put(remote)), await stateOf(phone, id)]).toEqual([
        'member_removed',
        'member_removed',
        'withdrawn',
      ])

      const following = outcome(follow(tablet, await look(tablet)))
      await other.holding(1)
      await phone.append({ op: 'remove', member: tablet.self.id })
      const tries = [
        following,
        ...[tablet.call(api.readBody, { id }), reply(tablet, machine, id), signIn(tablet)].map(outcome),
      ]
      expect(await Promise.all(tries)).toEqual(Array(4).fill('member_removed'))
      expect(await world.db.$count(devices)).toBe(0)
      expect((await world.db.select().from(sessions)).map(({ member }) => member)).toEqual([phone.self.id])
    })
  })

  describe('an account', () => {
    test('that is deleted leaves no row, ends its polls, and cannot come back by its old invite', async () => {
      const invite = await world.invite()
      const phone = await firstDevice(world.relay, invite)
      const machine = await addMember(phone, 'machine')
      const [entry] = (await phone.call(api.readRoster, { after: 0 })).entries
      await subscribe(world, phone)
      await phone.call(api.deleteEvent, { id: await put(machine) })
      const waiting = outcome(wait(machine, await put(machine, { holdMs: 1000 })))
      await world.holding(1)
      await phone.call(api.deleteAccount, {})
      expect([await waiting, await outcome(put(machine)), await outcome(signIn(phone))]).toEqual(
        Array(3).fill('unknown_account'),
      )
      expect(await create(invite, entry)).toBe('invite_used')
      for (const table of tables.filter((one) => one !== invites)) {
        expect(JSON.stringify(await world.db.select().from(table))).not.toContain(phone.self.account)
      }
    })

    test('that the relay lost comes back with a new invite, machines and all', async () => {
      const { phone, machine } = await world.account()
      const [entry] = (await phone.call(api.readRoster, { after: 0 })).entries
      await world.store.write((write) => removeAccount(write, phone.self.account))
      expect(await create(await world.invite(), entry)).toBe('ok')
      await put(machine)
      expect(await world.db.$count(events)).toBe(1)
    })
  })

  describe('a mailbox', () => {
    const offer = (id = randomId(), sealed = noise(540)) =>
      outcome(call(world.relay, api.putOffer, { id, offer: sealed }))

    test('is written once and welcomed once, takes retries of both, and wakes its newcomer on another replica', async () => {
      const [{ phone }, stranger, other] = [await world.account(), await world.account(), await world.replica()]
      const [id, sealed, welcome] = [randomId(), noise(540), noise(900)]
      expect([await offer(id, sealed), await offer(id, sealed), await offer(id)]).toEqual(['ok', 'ok', 'code_used'])
      const waiting = call(other.relay, api.waitForWelcome, { id })
      await other.holding(1)
      await phone.call(api.putWelcome, { id, welcome })
      await phone.call(api.putWelcome, { id, welcome: noise(900) })
      expect(await outcome(stranger.phone.call(api.putWelcome, { id, welcome: noise(900) }))).toBe('code_used')
      expect(await outcome(phone.call(api.readOffer, { id }))).toBe('code_used')
      const { entries: roster } = await phone.call(api.readRoster, { after: 0 })
      for (const result of [await waiting, await call(world.relay, api.waitForWelcome, { id })])
        expect(result).toEqual({ welcome, entries: roster })
    })

    test('that is unknown or expired says which, to both sides', async () => {
      const { phone } = await world.account()
      const pairing = await startPairing(world.relay, await newKeys(), 'machine', 'build')
      world.clock.advance(limits.pairingMs - 1)
      const welcome = outcome(pairing.welcome())
      await findNewcomer(phone, pairing.code, 'machine')
      await world.holding(1)
      world.clock.advance(1)
      expect([await welcome, await outcome(findNewcomer(phone, pairing.code, 'machine'))]).toEqual([
        'code_expired',
        'code_expired',
      ])
      expect(await outcome(findNewcomer(phone, randomCode(), 'machine'))).toBe('code_unknown')
    })

    test('is refused past the share of one address, and past what the relay holds until some expire', async () => {
      const expiresAt = world.clock.now() + 60_000
      await insertAll(
        world.db,
        mailboxes,
        Array.from({ length: limits.mailboxes - 1 }, () => ({ id: randomId(), offer: '', expiresAt })),
      )
      expect([await offer(), await offer()]).toEqual(['ok', 'rate_limited'])
      world.clock.advance(60_000)
      for (let n = 0; n < limits.offerBurst; n++) expect(await offer()).toBe('ok')
      expect(await offer()).toBe('rate_limited')
    })

    test('is waited on only so many times at once from one address', async () => {
      const id = randomId()
      await offer(id)
      for (let n = 0; n < limits.pollsPerAddress; n++) call(world.relay, api.waitForWelcome, { id })
      await world.holding(limits.pollsPerAddress)
      expect(await outcome(call(world.relay, api.waitForWelcome, { id }))).toBe('rate_limited')
    })
  })
})
