import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import {
  copyFor,
  extendRoster,
  foundAccount,
  generateKeys,
  headOf,
  importKeys,
  sealAnswer,
  sealName,
  signEntry,
} from '#protocol'
import { openDesk, printed, useServices } from '../hook/desk.ts'
import { addMember } from '../rigs/members.ts'
import { startMiddleman } from '../rigs/middleman.ts'
import { payload } from '../rigs/payloads.ts'

const services = useServices()
const bash = payload('PermissionRequest.Bash')
const allow = { kind: 'allow' }

/** A machine whose relay holds each poll until the test has decided what to say. */
async function deskWithLiar() {
  const liar = await startMiddleman(services.relay.origin)
  onTestFinished(liar.stop)
  const desk = await openDesk(services, { origin: liar.origin })
  const script = { say: undefined, roster: undefined, compare: undefined }
  const said = new Promise((resolve) => {
    script.say = resolve
  })
  liar.lie(/\/(wait|roster|compare)$/, ({ path }) => (path.endsWith('/wait') ? said : script[path.split('/').at(-1)]))
  return {
    ...desk,
    liar,
    script,
    log: async () => (await desk.sandbox.nodbell(['log'])).stdout,
    allowBy: async (signer, card, roster) =>
      copyFor(desk.machine, await sealAnswer(signer, roster ?? (await desk.phone.sync()), card, allow)),
    claimAnswered: async (answer, roster) =>
      script.say({ state: 'answered', head: headOf(roster ?? (await desk.phone.sync())), answer }),
  }
}

async function expectNoDecision(desk, hook, cause) {
  await expect.poll(desk.log, { interval: 200 }).toContain(cause)
  // It may be waiting on, or already on its way out.
  expect((await hook.kill('SIGTERM')).stdout).toBe('')
}

test('the same relay, passing on a genuine answer, gets its decision printed', async () => {
  const desk = await deskWithLiar()
  const { hook, card } = await desk.ask(bash)
  await desk.claimAnswered(await desk.allowBy(desk.phone.self, card))
  expect(await printed(hook)).toEqual({ behavior: 'allow' })
})

test('an answer to an earlier, identical request is not replayed', async () => {
  const desk = await deskWithLiar()
  const earlier = await desk.ask(bash)
  await earlier.hook.kill('SIGTERM')
  const { hook } = await desk.ask(bash)
  await desk.claimAnswered(await desk.allowBy(desk.phone.self, earlier.card))
  await expectNoDecision(desk, hook, '(forged)')
})

test('an answer goes only to its own request when the relay gives it to two', async () => {
  const desk = await deskWithLiar()
  const harmless = await desk.ask(bash)
  const harmful = await desk.ask({ ...bash, tool_input: { command: 'rm -rf data' } })
  await desk.claimAnswered(await desk.allowBy(desk.phone.self, harmless.card))
  expect(await printed(harmless.hook)).toEqual({ behavior: 'allow' })
  await expectNoDecision(desk, harmful.hook, '(forged)')
})

test.each([
  [
    "its own key, in the device's name",
    async ({ phone }) => ({ ...phone.self, keys: await generateKeys({ exportable: false }) }),
  ],
  [
    'a device of another account',
    async () => (await foundAccount(await generateKeys({ exportable: false }), 'Phone')).self,
  ],
  [
    "a copy of the machine's files",
    async ({ sandbox }) => {
      const pairing = JSON.parse(readFileSync(join(sandbox.nodbellHome, 'machine.json'), 'utf8'))
      return { ...pairing, keys: await importKeys(pairing.keys) }
    },
  ],
])('an answer signed with %s is refused', async (_, signerOf) => {
  const desk = await deskWithLiar()
  const { hook, card } = await desk.ask(bash)
  await desk.claimAnswered(await desk.allowBy(await signerOf(desk), card))
  await expectNoDecision(desk, hook, '(forged)')
})

test('a removed device stays removed when the relay goes back to the roster that had it', async () => {
  const desk = await deskWithLiar()
  const stolen = await addMember(desk.phone, 'device')
  const before = await desk.phone.sync()
  await desk.phone.append({ op: 'remove', member: stolen.self.id })
  const { hook, card } = await desk.ask(bash)
  await desk.claimAnswered(await desk.allowBy(stolen.self, card, before), before)
  await expectNoDecision(desk, hook, '(member_removed)')
})

test('a device that the relay adds to the roster is not believed, and nothing is sealed to it', async () => {
  const desk = await deskWithLiar()
  const { hook, card } = await desk.ask(bash)
  const [roster, keys] = [await desk.phone.sync(), await generateKeys({ exportable: false })]
  const change = {
    op: 'add',
    role: 'device',
    signKey: keys.signKey,
    sealKey: keys.sealKey,
    name: await sealName(desk.phone.self.accountKey, 'Phone'),
  }
  // What the roster would be, had the phone signed that entry.
  const wished = await extendRoster(roster, [await signEntry(desk.phone.self, roster, change)])
  const intruder = { ...desk.phone.self, id: wished.members.at(-1).id, keys }
  desk.script.roster = {
    head: headOf(wished),
    entries: [await signEntry({ ...desk.phone.self, keys }, roster, change)],
  }
  await desk.claimAnswered(await desk.allowBy(intruder, card, wished), wished)
  await expectNoDecision(desk, hook, 'did not pass verification')
  expect(desk.liar.traffic.filter(({ sent }) => sent.includes(intruder.id))).toEqual([])
})

test('status lists a device that the machine still trusts, though the relay leaves it out', async () => {
  const desk = await deskWithLiar()
  await addMember(desk.phone, 'device', 'Stolen tablet')
  desk.liar.lie(/\/push\/status$/, () => ({ devices: [] }))
  expect((await desk.sandbox.nodbell(['status'])).stdout).toContain('Stolen tablet')
})

test('a removal that the relay has shown on another branch holds when it goes back to the first', async () => {
  const desk = await deskWithLiar()
  const stolen = await addMember(desk.phone, 'device')
  const [start, entries] = [await desk.phone.sync(), await desk.phone.entries()]
  await addMember(desk.phone, 'machine')
  const { hook, card } = await desk.ask(bash)
  const removal = await signEntry(desk.phone.self, start, { op: 'remove', member: stolen.self.id })
  desk.script.roster = { head: headOf(await extendRoster(start, [removal])), entries: [] }
  desk.script.compare = { entries: [...entries, removal] }
  const first = await desk.phone.sync()
  await desk.sandbox.nodbell(['status'])
  Object.assign(desk.script, { roster: undefined, compare: undefined })
  await desk.claimAnswered(await desk.allowBy(stolen.self, card, first), first)
  await expectNoDecision(desk, hook, '(member_removed)')
})

test('a removed device and the relay together cannot take a device from the machine that knows', async () => {
  const desk = await deskWithLiar()
  const stolen = await addMember(desk.phone, 'device', 'Stolen tablet')
  const [start, entries] = [await desk.phone.sync(), await desk.phone.entries()]
  await desk.phone.append({ op: 'remove', member: stolen.self.id })
  const { hook, card } = await desk.ask(bash)
  const revenge = await signEntry(stolen.self, start, { op: 'remove', member: desk.phone.self.id })
  desk.script.roster = { head: headOf(await extendRoster(start, [revenge])), entries: [] }
  desk.script.compare = { entries: [...entries, revenge] }
  expect((await desk.sandbox.nodbell(['status'])).stdout).toContain('a device that was removed has removed')
  await desk.claimAnswered(await desk.allowBy(desk.phone.self, card))
  expect(await printed(hook)).toEqual({ behavior: 'allow' })
})

test.each([
  ['says "delivered" by itself', { state: 'delivered' }, 'has ended'],
  ['sends a decision in the clear', { state: 'answered', answer: { behavior: 'allow' } }, 'not a nodbell relay'],
])('a relay that %s decides nothing', async (_, turn, cause) => {
  const desk = await deskWithLiar()
  const { hook } = await desk.ask(bash)
  desk.script.say({ head: headOf(await desk.phone.sync()), ...turn })
  await expectNoDecision(desk, hook, cause)
})
