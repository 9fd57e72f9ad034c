import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { testAccount } from '../account.fixture.ts'
import {
  checkCharacters,
  decrypt,
  encrypt,
  formatCode,
  generateKeys,
  mailboxOf,
  parseCode,
  randomCode,
  sealOffer,
  sealWelcome,
  unsealOffer,
  unsealWelcome,
} from '../index.ts'

describe('a code', () => {
  test('reads the same in any case, with any spaces or dashes', () => {
    const typed = fc.array(
      fc.tuple(fc.boolean(), fc.constantFrom('', ' ', '-', '–', '\u3000', '\r\n', 'ー', '\ufeff')),
      { minLength: 20, maxLength: 20 },
    )
    fc.assert(
      fc.property(typed, (ways) => {
        const code = randomCode()
        expect(
          parseCode(
            ways.map(([lower, gap], index) => (lower ? code[index].toLowerCase() : code[index]) + gap).join(''),
          ),
        ).toBe(code)
      }),
      { seed: 3 },
    )
  })

  test('takes full-width characters, and letters for the digits that they resemble', () => {
    expect(formatCode(parseCode('ＡＢＣＤ oOiI lL23 4567 89ｘｙ'))).toBe('ABCD-0011-1123-4567-89XY')
  })

  test.each(['', 'ABCD', 'A'.repeat(21), `${'A'.repeat(19)}U`, `${'A'.repeat(19)}!`])('"%s" is refused', (typed) => {
    expect(() => parseCode(typed)).toThrow(/20 letters and digits/)
  })
})

describe('pairing', () => {
  test('refuses another offer in the mailbox, even from someone who knows the code', async () => {
    const real = await sealOffer(await generateKeys({ exportable: false }), 'machine', 'build-box')
    const other = await sealOffer(await generateKeys({ exportable: false }), 'machine', 'build-box')
    const planted = await encrypt(real.mailbox.key, await decrypt(other.mailbox.key, other.offer))
    expect(await unsealOffer(real.code, real.offer)).toMatchObject({ role: 'machine', name: 'build-box' })
    await expect(unsealOffer(real.code, planted)).rejects.toMatchObject({ code: 'forged' })
  })

  test('hands over the account key, and ends with the same check characters on both sides', async () => {
    const account = await testAccount()
    const machine = await account.add('machine')
    const [member, mailbox] = [account.roster.members[1], await mailboxOf(randomCode())]
    const joined = await unsealWelcome(
      machine.keys,
      'machine',
      mailbox,
      await sealWelcome(account.phone, account.roster, member, mailbox),
      account.entries,
    )
    expect(joined.self).toEqual(machine)
    expect(joined.check).toMatch(/^\w{4}-\w{4}-\w{4}$/)
    expect(joined.check).toBe(await checkCharacters(account.phone.accountKey, member))
  })

  test('gives other check characters when another account took the code, and fails for one that does not know it', async () => {
    const [mine, theirs] = [await testAccount(), await testAccount()]
    const machine = await mine.add('machine')
    const { signKey, sealKey, name } = mine.roster.members[1]
    await theirs.append(theirs.phone, { op: 'add', role: 'machine', signKey, sealKey, name })
    const mailbox = await mailboxOf(randomCode())
    const open = async (theirMailbox) =>
      unsealWelcome(
        machine.keys,
        'machine',
        mailbox,
        await sealWelcome(theirs.phone, theirs.roster, theirs.roster.members[1], theirMailbox),
        theirs.entries,
      )
    expect((await open(mailbox)).check).not.toBe(await checkCharacters(mine.phone.accountKey, mine.roster.members[1]))
    await expect(open(await mailboxOf(randomCode()))).rejects.toMatchObject({ code: 'forged' })
  })
})
