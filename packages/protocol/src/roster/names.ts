import * as v from 'valibot'
import { decode, derive, fromUtf8 } from '../bytes.ts'
import { limits } from '../limits.ts'
import { decrypt, encrypt } from '../sealing/boxes.ts'
import { paddedJson } from '../sealing/padding.ts'
import { hasHidden } from '../text.ts'
import type { Member } from './roster.ts'

/** The invisible parts of an emoji: a presentation selector, a joiner between two pictures, or the tags of a flag. */
const EMOJI_GLUE =
  /(?<=\p{Emoji})\uFE0F|(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}]\uFE0F?)\u200D(?=\p{Extended_Pictographic})|(?<=\u{1F3F4})[\u{E0061}-\u{E007A}]{5}\u{E007F}/gu

/** A member's name: one line, with nothing hidden in it. */
export const Name = v.pipe(
  v.string(),
  v.trim(),
  v.nonEmpty(),
  v.maxLength(limits.nameCharacters),
  v.check((name) => !hasHidden(name.replace(EMOJI_GLUE, '')) && !/[\t\n]/.test(name)),
)

export async function sealName(accountKey: string, name: string): Promise<string> {
  return encrypt(await derive(decode(accountKey), 'names', 32), paddedJson(name, 64))
}

export async function unsealName(accountKey: string, sealed: string): Promise<string> {
  return v.parse(Name, JSON.parse(fromUtf8(await decrypt(await derive(decode(accountKey), 'names', 32), sealed))))
}

/**
 * Returns a member's name. If that cannot be decrypted, it returns the start of the member's id, which still tells it
 * from the others.
 */
export function nameOf({ accountKey }: { accountKey: string }, member: Member): Promise<string> {
  return unsealName(accountKey, member.name).catch(() => member.id.slice(0, 8))
}
