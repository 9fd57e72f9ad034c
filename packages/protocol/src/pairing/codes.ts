import { randomBytes } from '../bytes.ts'
import { NodbellError } from '../errors.ts'

const CROCKFORD = '0123456789ABCDEFGHJKMNPQRSTVWXYZ'
export const CODE_LENGTH = 20

/** Five bits of each byte, as a character of Crockford's base32. */
export function spell(bytes: Uint8Array, length: number): string {
  return Array.from(bytes.subarray(0, length), (byte) => CROCKFORD[byte & 31]).join('')
}

export function randomCode(): string {
  return spell(randomBytes(CODE_LENGTH), CODE_LENGTH)
}

/** In groups of four, for people to read. */
export function formatCode(code: string): string {
  return code.replace(/.{4}(?!$)/g, '$&-')
}

/**
 * A pairing code or an invite, however it was typed: in any case or width, with any spaces or dashes,
 * and with O, I or L for the digits that they resemble. Throws `bad_code` for anything else.
 */
export function parseCode(typed: string): string {
  const code = typed
    .normalize('NFKC')
    .toUpperCase()
    .replace(/[\s\p{Pd}\p{Cf}ー−]/gu, '')
    .replace(/O/g, '0')
    .replace(/[IL]/g, '1')
  if (code.length !== CODE_LENGTH || [...code].some((character) => !CROCKFORD.includes(character))) {
    throw new NodbellError('bad_code')
  }
  return code
}

/** The invite is in the fragment, so that no server or link preview ever sees it. */
export function inviteLink(app: string, invite: string): string {
  return `${app}/#invite=${formatCode(invite)}`
}
