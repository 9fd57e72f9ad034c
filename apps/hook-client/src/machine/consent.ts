// An upgrade widens nothing by itself: on a pairing of 0.1.0, devices get a feed or a say only once the user agrees here.
import { type Pairing, readPairing, replacePairing, usesSecret } from './pairing-file.ts'

export const needsConsent = ['feed', 'replies'] as const
export type Consent = (typeof needsConsent)[number]

export const hasAgreed = (pairing: Pairing | undefined, what: Consent): boolean => !!pairing?.allows?.includes(what)

/** Records what the user has agreed to, and that they have been asked. A secret is changed where it is exported. */
export async function agreeTo(agreed: readonly Consent[]): Promise<void> {
  const pairing = readPairing()
  if (!pairing || usesSecret()) return
  await replacePairing(pairing, { ...pairing, allows: [...new Set([...(pairing.allows ?? []), ...agreed])] })
}
