import { signEntry } from '../roster/self.ts'
import { extendRoster, verifyRoster } from '../roster/verify.ts'
import { api } from './api.ts'
import type { Connection } from './connection.ts'

/**
 * Brings an account back on a relay that has lost it. This device's roster may lack a removal, so
 * the members that the user has not confirmed are removed in the same call, and are never members at that relay.
 */
export async function restoreAccount(device: Connection, invite: string, unconfirmed: string[]): Promise<void> {
  const stored = await device.entries()
  const [entry = '', ...entries] = stored
  let roster = await verifyRoster(stored)
  for (const member of unconfirmed) {
    entries.push(await signEntry(device.self, roster, { op: 'remove', member }))
    roster = await extendRoster(roster, entries.slice(-1))
  }
  await device.call(api.createAccount, { invite, entry, entries, origin: device.relay.origin })
  await device.sync()
  // These removals do nothing, unless another device restored the account first.
  for (const member of unconfirmed) await device.append({ op: 'remove', member })
}
