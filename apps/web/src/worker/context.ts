import type { Keys } from '#protocol'
import { openDatabase, read, type Settings } from '../device/database.ts'
import { type Device, openDevice, relayAt } from '../device/device.ts'
import { loadLanguage } from '../language/language.ts'

export interface Context {
  device: Device
  settings: Settings
}

/** What the worker needs for one event. Undefined when storage cannot be read, or the device is not paired. */
export async function openContext(): Promise<Context | undefined> {
  // The browser's language stands in, in case storage never answers.
  await loadLanguage()
  try {
    const database = await openDatabase()
    const settings = (await read(database, 'settings')) ?? {}
    await loadLanguage(settings.language)
    // Without its signing key, which a locked iPhone may withhold, a device can still decrypt.
    const keys = async (): Promise<Keys> =>
      ({ ...(await read(database, 'keys')), signer: await read(database, 'signer').catch(() => undefined) }) as Keys
    const device = await openDevice(database, relayAt((await read(database, 'relay')) ?? location.origin), keys)
    return device && { device, settings }
  } catch {
    return undefined
  }
}

/** Has every open page look again. */
export async function tellPages({ clients }: ServiceWorkerGlobalScope): Promise<void> {
  for (const page of await clients.matchAll({ type: 'window' })) page.postMessage({})
}
