// An upgrade must not give devices more access by itself. On a machine that was paired with 0.1.0, they can read the
// feed and write to a working agent only after the user has agreed on that machine.
import { type Pairing, readPairing, replacePairing, usesSecret } from './pairing-file.ts'

export const needsConsent = ['feed', 'replies'] as const
export type Consent = (typeof needsConsent)[number]

export const hasAgreed = (pairing: Pairing | undefined, what: Consent): boolean => !!pairing?.allows?.includes(what)

/**
 * Records that the user was asked, and what they agreed to. It does nothing under NODBELL_SECRET, which must be
 * exported again.
 */
export async function agreeTo(agreed: readonly Consent[]): Promise<void> {
  const pairing = readPairing()
  if (!pairing || usesSecret()) return
  await replacePairing(pairing, { ...pairing, allows: [...new Set([...(pairing.allows ?? []), ...agreed])] })
}
