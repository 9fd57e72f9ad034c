import { type ReadonlySignal, signal } from '@preact/signals'
import { api, defaultPreferences, limits, type Preferences } from '#protocol'
import { read, type Settings, update, write } from '../device/database.ts'
import type { Device } from '../device/device.ts'
import { language } from '../language/language.ts'
import { announceChange, onChangeElsewhere } from './changes.ts'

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
  const settings = signal<Settings>({})
  const preferences = signal(defaultPreferences)
  async function reread(): Promise<void> {
    const [nextSettings = {}, nextPreferences] = await Promise.all([read(database, 'settings'), stored()])
    if (JSON.stringify(nextSettings) !== JSON.stringify(settings.value)) settings.value = nextSettings
    if (JSON.stringify(nextPreferences) !== JSON.stringify(preferences.value)) preferences.value = nextPreferences
  }
  await reread()
  onChangeElsewhere(reread)
  const choices: Choices = {
    settings,
    preferences,
    async changeSettings(changes) {
      settings.value = await update(database, 'settings', (present) => ({ ...present, ...changes }))
      announceChange()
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
        if (present.quietHours && !next.quietHours) await choices.changeSettings({ quietHours: present.quietHours })
        announceChange()
      }),
  }
  return choices
}

export function setMuted(
  choices: Choices,
  what: 'mutedMachines' | 'mutedThreads',
  id: string,
  isMuted: boolean,
): Promise<void> {
  const most = what === 'mutedMachines' ? limits.members : limits.mutedConversations
  return choices.changePreferences((present) => ({ [what]: withId(present[what], id, isMuted, most) }))
}

/** The list with the id in it or not. A full list forgets its oldest. */
function withId(ids: string[], id: string, isIn: boolean, most: number): string[] {
  const others = ids.filter((other) => other !== id)
  return isIn ? [...others, id].slice(-most) : others
}
