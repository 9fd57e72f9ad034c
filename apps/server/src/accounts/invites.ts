import { eq } from 'drizzle-orm'
import { limits, NodbellError, parseCode, randomCode } from '#protocol'
import { tokenHash } from '../auth/token-hash.ts'
import type { Queries } from '../database/database.ts'
import { invites } from '../database/schema.ts'

export async function createInvite(db: Queries, now: number): Promise<string> {
  const code = randomCode()
  await db.insert(invites).values({ hash: tokenHash(code), expiresAt: now + limits.inviteMs })
  return code
}

/** Marks the invite as used by this account. If the transaction fails later, it is still good. */
export async function spendInvite(
  tx: Queries,
  typed: string,
  account: string,
  now: number,
): Promise<'spent' | 'spent before'> {
  const byCode = eq(invites.hash, tokenHash(parseCode(typed)))
  const [invite] = await tx.select().from(invites).where(byCode).for('update')
  if (!invite) throw new NodbellError('invite_unknown')
  if (invite.usedBy === account) return 'spent before'
  if (invite.usedBy) throw new NodbellError('invite_used')
  if (invite.expiresAt <= now) throw new NodbellError('invite_expired')
  await tx.update(invites).set({ usedBy: account }).where(byCode)
  return 'spent'
}
