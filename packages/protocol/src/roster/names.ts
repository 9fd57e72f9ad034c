import * as v from 'valibot'
import { decode, derive, fromUtf8 } from '../bytes.ts'
import { limits } from '../limits.ts'
import { decrypt, encrypt } from '../sealing/boxes.ts'
import { paddedJson } from '../sealing/padding.ts'
import { hasHidden } from '../text.ts'

/** A member's name: one line, with nothing hidden in it. */
export const Name = v.pipe(
  v.string(),
  v.trim(),
  v.nonEmpty(),
  v.maxLength(limits.nameCharacters),
  v.check((name) => !hasHidden(name) && !/[\t\n]/.test(name)),
)

export async function sealName(accountKey: string, name: string): Promise<string> {
  return encrypt(await derive(decode(accountKey), 'names', 32), paddedJson(name, 64))
}

export async function openName(accountKey: string, sealed: string): Promise<string> {
  return v.parse(Name, JSON.parse(fromUtf8(await decrypt(await derive(decode(accountKey), 'names', 32), sealed))))
}
