import { eq, type SQL } from 'drizzle-orm'
import { limits, NodbellError, parseCode, randomCode } from '#protocol'
import { tokenHash } from '../auth/token-hash.ts'
import type { Queries, Reader } from '../database/database.ts'
import { invites } from '../database/schema.ts'

export async function createInvite(db: Queries, now: number): Promise<string> {
  const code = randomCode()
  await db.insert(invites).values({ hash: tokenHash(code), expiresAt: now + limits.inviteMs })
  return code
}

const withCode = (typed: string): SQL => eq(invites.hash, tokenHash(parseCode(typed)))

/**
 * Throws unless the invite is valid, or was used by this same account. Resolves to whether this account has used it.
 */
export async function checkInvite(db: Reader, typed: string, account: string, now: number): Promise<boolean> {
  const [invite] = await db.select().from(invites).where(withCode(typed)).for('update')
  if (!invite) throw new NodbellError('invite_unknown')
  if (invite.usedBy === account) return true
  if (invite.usedBy) throw new NodbellError('invite_used')
  if (invite.expiresAt <= now) throw new NodbellError('invite_expired')
  return false
}

/** Marks the invite as used by this account. It stays valid if the transaction is rolled back. */
export async function spendInvite(tx: Queries, typed: string, account: string, now: number): Promise<void> {
  // An account that was removed must not come back by its old invite.
  if (await checkInvite(tx, typed, account, now)) throw new NodbellError('invite_used')
  await tx.update(invites).set({ usedBy: account }).where(withCode(typed))
}
