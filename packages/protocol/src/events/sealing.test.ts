import fc from 'fast-check'
import { beforeEach, describe, expect, test } from 'vitest'
import { commandBody, draftOf } from '../../../../test/rigs/members.ts'
import { testAccount } from '../account.fixture.ts'
import {
  copyFor,
  decode,
  encode,
  limits,
  prepareEvent,
  randomId,
  readAnswer,
  riskFlags,
  sealAnswer,
  sealEvent,
  sealReceipt,
  unsealAnswer,
  unsealBody,
  unsealPreview,
  unsealReceipt,
} from '../index.ts'

const forged = { code: 'forged' }
let account
let phone
let machine

beforeEach(async () => {
  account = await testAccount()
  phone = account.phone
  machine = await account.add('machine')
})

async function exchange(changes = {}, sender = machine) {
  const outgoing = await prepareEvent(sender, draftOf(changes))
  const sealed = await sealEvent(sender, account.roster, outgoing)
  const record = { id: outgoing.draft.id, key: sealed.keys[phone.id], preview: sealed.preview }
  return { outgoing, sealed, record, open: () => unsealPreview(phone, account.roster, record) }
}

const answerTo = async (incoming, decision, signer = phone) =>
  copyFor(machine.id, await sealAnswer(signer, account.roster, incoming, decision))

describe('an event', () => {
  test('arrives whole whatever its text, with a preview that fits a push and is cut between characters', async () => {
    const text = fc.string({ unit: 'binary', maxLength: 1500, size: 'max' })
    await fc.assert(
      fc.asyncProperty(text, text, async (command, word) => {
        const context = { project: word, branch: word, tmux: word, host: word, agent: word, subagent: word }
        const body = { ...commandBody(command), flags: [...riskFlags] }
        const { sealed, open } = await exchange({ body, context, late: true })
        const incoming = await open()
        expect(decode(sealed.preview).length).toBeLessThanOrEqual(limits.previewBytes + 28)
        expect(incoming.preview.text.isWellFormed()).toBe(true)
        expect(command.startsWith(incoming.preview.text.replace(/…$/, ''))).toBe(true)
        expect(await unsealBody(incoming, sealed.body)).toEqual({ known: true, body })
      }),
      { seed: 4, numRuns: 40 },
    )
  })

  test('fits a push with every part of its preview at its longest', async () => {
    const word = '"'.repeat(500)
    const context = { project: word, branch: word, tmux: word, host: word, agent: word, subagent: word }
    const body = { subject: { kind: 'tool', tool: word, arguments: { word } }, flags: [...riskFlags] }
    expect(decode((await exchange({ body, context, late: true })).sealed.preview).length).toBe(limits.previewBytes + 28)
  })

  test('takes a body up to the limit, and none past it', async () => {
    const spare = limits.bodyBytes - JSON.stringify(commandBody('')).length
    const { sealed, open } = await exchange({ body: commandBody('x'.repeat(spare)) })
    expect((await unsealBody(await open(), sealed.body)).body.subject.command).toHaveLength(spare)
    await expect(exchange({ body: commandBody('x'.repeat(spare + 1)) })).rejects.toMatchObject({ code: 'too_large' })
  })

  test('does not open under another id, with another body, or from a device', async () => {
    const [one, two] = [await exchange(), await exchange({ body: commandBody('rm -rf /srv') })]
    await expect(unsealPreview(phone, account.roster, { ...one.record, id: randomId() })).rejects.toMatchObject(forged)
    await expect(
      unsealBody({ ...(await one.open()), contentKey: two.outgoing.contentKey }, two.sealed.body),
    ).rejects.toMatchObject(forged)
    await expect((await exchange({}, phone)).open()).rejects.toMatchObject(forged)
  })

  test('is marked once its machine is removed, and refused if it was sent after that', async () => {
    const before = await exchange()
    await account.append(phone, { op: 'remove', member: machine.id })
    expect((await before.open()).machine.removedAt).toBe(3)
    await expect((await exchange()).open()).rejects.toMatchObject(forged)
  })

  test('asks a device that is behind to catch up', async () => {
    const behind = account.roster
    await account.add('machine')
    await expect(unsealPreview(phone, behind, (await exchange()).record)).rejects.toMatchObject({ code: 'old_head' })
  })

  test('counts as unknown when its body has a part that this version would not show', async () => {
    const { sealed, open } = await exchange({ body: { subject: { ...commandBody('ls').subject, asUser: 'root' } } })
    expect(await unsealBody(await open(), sealed.body)).toEqual({
      known: false,
      raw: expect.stringContaining('"asUser":"root"'),
    })
  })

  test('keeps arguments whose names JavaScript treats specially', async () => {
    const args = JSON.parse('{"__proto__":"a","constructor":"b"}')
    const { sealed, open } = await exchange({ body: { subject: { kind: 'tool', tool: 't', arguments: args } } })
    expect(Object.keys((await unsealBody(await open(), sealed.body)).body.subject.arguments)).toEqual([
      '__proto__',
      'constructor',
    ])
  })
})

describe('an answer', () => {
  test('covers one request, and not another with the same command', async () => {
    const [one, twin] = [await exchange(), await exchange()]
    const answer = await answerTo(await one.open(), { kind: 'allow' })
    expect((await unsealAnswer(machine, account.roster, one.outgoing, answer)).decision).toEqual({ kind: 'allow' })
    await expect(unsealAnswer(machine, account.roster, twin.outgoing, answer)).rejects.toMatchObject(forged)
  })

  test('is refused for a request other than the one that was shown', async () => {
    const shown = await exchange()
    const other = await exchange({ id: shown.record.id, body: commandBody('rm -rf /srv') })
    await expect(
      unsealAnswer(machine, account.roster, other.outgoing, await answerTo(await shown.open(), { kind: 'allow' })),
    ).rejects.toMatchObject(forged)
  })

  test("cannot be made with a copy of a machine's keys", async () => {
    const { outgoing, open } = await exchange()
    for (const signer of [machine, { ...machine, id: phone.id }]) {
      await expect(
        unsealAnswer(machine, account.roster, outgoing, await answerTo(await open(), { kind: 'allow' }, signer)),
      ).rejects.toMatchObject(forged)
    }
  })

  test('stops counting when its device is removed, and stays readable as history', async () => {
    const tablet = await account.add('device')
    const { outgoing, open } = await exchange()
    const answer = await answerTo(await open(), { kind: 'allow' }, tablet)
    await account.append(phone, { op: 'remove', member: tablet.id })
    await expect(unsealAnswer(machine, account.roster, outgoing, answer)).rejects.toMatchObject({
      code: 'member_removed',
    })
    expect((await readAnswer(machine, account.roster, await open(), answer)).device.id).toBe(tablet.id)
  })

  test('is refused with any byte changed', async () => {
    const { outgoing, open } = await exchange()
    const answer = await answerTo(await open(), { kind: 'deny' })
    await fc.assert(
      fc.asyncProperty(
        fc.constantFrom('key', 'box'),
        fc.nat(),
        fc.integer({ min: 1, max: 255 }),
        async (part, position, mask) => {
          const bytes = decode(answer[part])
          bytes[position % bytes.length] ^= mask
          await expect(
            unsealAnswer(machine, account.roster, outgoing, { ...answer, [part]: encode(bytes) }),
          ).rejects.toMatchObject(forged)
        },
      ),
      { seed: 5, numRuns: 60 },
    )
  })

  test('must be one that the request offers', async () => {
    const { outgoing, open } = await exchange()
    await expect(
      unsealAnswer(machine, account.roster, outgoing, await answerTo(await open(), { kind: 'reply', text: 'go' })),
    ).rejects.toMatchObject({ code: 'unfit_answer' })
  })

  test('has the same size for allow and deny, and is refused past its limit', async () => {
    const incoming = await (await exchange()).open()
    const size = async (decision) => (await answerTo(incoming, decision)).box.length
    expect(await size({ kind: 'deny', reason: 'Use the staging database. '.repeat(20), stop: true })).toBe(
      await size({ kind: 'allow' }),
    )
    await expect(size({ kind: 'deny', reason: 'x'.repeat(limits.answerBytes) })).rejects.toMatchObject({
      code: 'too_large',
    })
  })
})

test('a receipt counts only from the machine that asked, for the event that it names', async () => {
  const other = await account.add('machine')
  const incoming = await (await exchange()).open()
  const receipt = { state: 'delivered', at: 1 }
  const open = async (signer, id) =>
    unsealReceipt(
      phone,
      account.roster,
      incoming,
      copyFor(phone.id, await sealReceipt(signer, account.roster, id, receipt)),
    )
  expect(await open(machine, incoming.id)).toEqual(receipt)
  await expect(open(other, incoming.id)).rejects.toMatchObject(forged)
  await expect(open(machine, randomId())).rejects.toMatchObject(forged)
})
