import { type ReadonlySignal, signal } from '@preact/signals'
import { api, defaultPreferences, type Preferences } from '#protocol'
import { read, type Settings, update, write } from '../device/database.ts'
import type { Device } from '../device/device.ts'
import { language } from '../language/language.ts'

/** What the user has chosen for this device. */
export interface Choices {
  settings: ReadonlySignal<Settings>
  preferences: ReadonlySignal<Preferences>
  changeSettings(changes: Settings): Promise<void>
  /** Takes effect only once the relay has it. With no changes, it tells the relay this device's language and time zone. */
  changePreferences(changes?: (present: Preferences) => Partial<Preferences>): Promise<void>
}

export async function loadChoices(device: Device): Promise<Choices> {
  const { database } = device
  const stored = async (): Promise<Preferences> => (await read(database, 'preferences')) ?? defaultPreferences
  const settings = signal((await read(database, 'settings')) ?? {})
  const preferences = signal(await stored())
  return {
    settings,
    preferences,
    async changeSettings(changes) {
      settings.value = await update(database, 'settings', (present) => ({ ...present, ...changes }))
    },
    // Under a lock, so that quick changes, or two tabs, do not undo each other.
    changePreferences: (changes) =>
      navigator.locks.request('preferences', async () => {
        const present = await stored()
        const { timeZone } = Intl.DateTimeFormat().resolvedOptions()
        const next = { ...present, ...changes?.(present), language: language, timeZone }
        await device.call(api.putPreferences, { preferences: next })
        await write(database, 'preferences', next)
        preferences.value = next
      }),
  }
}

/** The list with the id in it or not. A full list forgets its oldest. */
export function withId(ids: string[], id: string, isIn: boolean, most: number): string[] {
  const others = ids.filter((other) => other !== id)
  return isIn ? [...others, id].slice(-most) : others
}
