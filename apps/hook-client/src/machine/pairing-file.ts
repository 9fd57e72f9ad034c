import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import * as v from 'valibot'
import { Entry, ExportedKeys, encoded, Head, Id, PasskeyPolicy } from '#protocol'
import { readText, realPath, replaceFile } from '../system/files.ts'
import { withSettingsLock } from '../system/lock.ts'
import { dataDir } from '../system/paths.ts'
import { Problem } from '../system/problem.ts'
import { Network } from './network.ts'
import { words } from './words.ts'

const Pairing = v.object({
  format: v.literal(1),
  relay: v.string(),
  network: Network,
  account: Id,
  id: Id,
  keys: ExportedKeys,
  accountKey: encoded(32),
  /** With these two, a host that has no roster yet can fetch one, and the relay cannot give it an outdated one. */
  firstEntry: Entry,
  head: Head,
  /** The host that paired. Any other that uses this identity gives its own name on its cards. */
  host: v.optional(v.string()),
  passkey: v.optional(PasskeyPolicy),
  /** What the machine's user has agreed to let devices do. It is absent until they have been asked, as in a pairing of 0.1.0. */
  allows: v.optional(v.array(v.string())),
})
/**
 * Everything that a host needs to act as this machine. It is kept in one private file, or in the variable
 * NODBELL_SECRET.
 */
export type Pairing = v.InferOutput<typeof Pairing>

const SECRET_PREFIX = 'nodbell-secret-'

export const pairingFile = (): string => join(dataDir(), 'machine.json')
export const usesSecret = (): boolean => !!process.env.NODBELL_SECRET?.trim()

/** Undefined when the machine is not paired. A pairing that cannot be read throws, so that nothing replaces it. */
export function readPairing(): Pairing | undefined {
  const text = usesSecret() ? secretText() : readText(pairingFile())
  if (text === undefined) return undefined
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), Pairing), text)
  if (!parsed.success) throw new Problem(usesSecret() ? words.badSecret : words.badPairing(pairingFile()))
  const { head, passkey } = parsed.output
  // A passkey policy from 0.1.0 names no roster head. It gets the pairing's head, whose history includes the point at
  // which it was set.
  return passkey ? { ...parsed.output, passkey: { head: head.hash, ...passkey } } : parsed.output
}

/**
 * Stores `pairing` in the place of `former`, or deletes that. Throws if `former` is no longer what is stored, because
 * a command may have waited minutes for the user since it read it.
 */
export function replacePairing(former: Pairing | undefined, pairing: Pairing | undefined): Promise<void> {
  refuseWithSecret()
  return withSettingsLock(() => {
    if (!isDeepStrictEqual(readPairing(), former)) throw new Problem(words.pairingChanged)
    if (pairing) replaceFile(realPath(pairingFile()), `${JSON.stringify(pairing, null, 2)}\n`, { durable: true })
    else rmSync(pairingFile(), { force: true })
  })
}

/** The variable wins over the file, so a change to the file would seem to do nothing. */
export function refuseWithSecret(): void {
  if (usesSecret()) throw new Problem(words.secretIsSet)
}

export function toSecret(pairing: Pairing): string {
  return SECRET_PREFIX + Buffer.from(JSON.stringify({ ...pairing, host: undefined })).toString('base64url')
}

function secretText(): string {
  // A secret that was pasted may have been wrapped or quoted on the way.
  const secret = (process.env.NODBELL_SECRET ?? '').replace(/[\s"']/g, '')
  return secret.startsWith(SECRET_PREFIX) ? Buffer.from(secret.slice(SECRET_PREFIX.length), 'base64url').toString() : ''
}
