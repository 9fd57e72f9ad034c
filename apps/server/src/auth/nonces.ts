// A nonce carries its own expiry and HMAC, so issuing one stores nothing. It is recorded only when a member uses it.
import { createHmac, timingSafeEqual } from 'node:crypto'
import { limits, NodbellError, randomId } from '#protocol'
import type { Queries } from '../database/database.ts'
import { spentNonces } from '../database/schema.ts'

const tagOf = (key: string, text: string): string => createHmac('sha256', key).update(text).digest('base64url')

export function makeNonce(key: string, now: number): string {
  const text = `${now + limits.nonceMs}.${randomId()}`
  return `${text}.${tagOf(key, text)}`
}

/** Throws `bad_nonce` unless this relay made it, it is still good, and this is its first use. */
export async function spendNonce(db: Queries, key: string, nonce: string, now: number): Promise<void> {
  const [, text = '', time, tag] = /^((\d+)\.[\w-]{22})\.([\w-]{43})$/.exec(nonce) ?? []
  const expiresAt = Number(time)
  const genuine = tag && timingSafeEqual(Buffer.from(tag), Buffer.from(tagOf(key, text)))
  if (!genuine || expiresAt <= now) throw new NodbellError('bad_nonce')
  const spent = await db.insert(spentNonces).values({ nonce, expiresAt }).onConflictDoNothing().returning()
  if (spent.length === 0) throw new NodbellError('bad_nonce')
}
