// An account with no relay, for this package's own tests.
import {
  type Change,
  extendRoster,
  foundAccount,
  generateKeys,
  type Role,
  type Roster,
  type Self,
  sealName,
  signEntry,
} from './index.ts'

export interface TestAccount {
  phone: Self
  roster: Roster
  entries: string[]
  append(signer: Self, change: Change): Promise<void>
  add(role: Role, signer?: Self): Promise<Self>
  /** Returns an independent copy, whose roster can diverge from this one. */
  fork(): TestAccount
}

export async function testAccount(): Promise<TestAccount> {
  const { self: phone, roster, entries } = await foundAccount(await generateKeys({ exportable: true }), 'Phone')
  return accountAt(phone, roster, entries)
}

function accountAt(phone: Self, roster: Roster, entries: string[]): TestAccount {
  const account: TestAccount = {
    phone,
    roster,
    entries,
    fork: () => accountAt(phone, account.roster, [...entries]),
    async append(signer, change) {
      const entry = await signEntry(signer, account.roster, change)
      account.roster = await extendRoster(account.roster, [entry])
      entries.push(entry)
    },
    async add(role, signer = phone) {
      const keys = await generateKeys({ exportable: true })
      const { signKey, sealKey } = keys
      await account.append(signer, { op: 'add', role, signKey, sealKey, name: await sealName(phone.accountKey, role) })
      return { ...phone, keys, id: account.roster.members.at(-1)?.id as string }
    },
  }
  return account
}
