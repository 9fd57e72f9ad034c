import { screenOf } from '../../desktop/desktop.ts'
import { type Place, placeOf } from '../../link/place.ts'
import { readPairing } from '../../machine/pairing-file.ts'

/**
 * Where this caller's link runs. Undefined if there is neither a pairing nor a desktop to notify, or the pairing is
 * damaged.
 */
export function ownPlace(): Place | undefined {
  try {
    const pairing = readPairing()
    return pairing || screenOf(process.platform, process.env) ? placeOf(pairing?.id) : undefined
  } catch {
    return undefined
  }
}
