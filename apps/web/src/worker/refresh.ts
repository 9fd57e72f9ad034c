import type { Device } from '../device/device.ts'
import { catchUp, storedCursor } from '../store/catch-up.ts'
import { openEvents } from '../store/records.ts'
import { needsUser } from '../store/stored-event.ts'
import { closeSettled, setBadge } from '../store/tidy.ts'

const DEADLINE_MS = 5000

/** Catches up if the relay is in reach, then sets the badge and takes away the notifications of what has ended. */
export async function refresh(
  { registration }: ServiceWorkerGlobalScope,
  device: Device,
  except?: string,
): Promise<void> {
  const news = await catchUp(device, await storedCursor(device), false, AbortSignal.timeout(DEADLINE_MS)).catch(
    () => undefined,
  )
  const roster = await device.roster()
  setBadge((await openEvents(device.database)).filter((event) => needsUser(event, roster)).length)
  await closeSettled(registration, roster, (id) => device.database.get('events', id), {
    deleted: news?.deleted,
    except,
  })
}
