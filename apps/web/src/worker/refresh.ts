import { SECOND } from '#protocol'
import type { Device } from '../device/device.ts'
import { catchUp } from '../store/catch-up.ts'
import { openEvents } from '../store/queries.ts'
import { needsUser } from '../store/stored-event.ts'
import { closeStale, setBadge } from '../store/tray.ts'

const DEADLINE_MS = 5 * SECOND

/** Sets the badge and closes stale notifications: at once by what is stored, and again if the relay has news in time. */
export async function refresh(
  { registration }: ServiceWorkerGlobalScope,
  device: Device,
  except?: string,
): Promise<void> {
  async function tidy(): Promise<void> {
    const [open, roster] = await Promise.all([openEvents(device.database), device.roster()])
    setBadge(open.filter((event) => needsUser(event, roster)).length)
    await closeStale(registration, device, except)
  }
  await Promise.allSettled([tidy(), catchUp(device, false, AbortSignal.timeout(DEADLINE_MS))])
  await tidy()
}
