import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import { MINUTE, type Preferences } from '#protocol'
import { duration, moment } from '../language/time.ts'
import { common } from '../language/words.ts'
import { setMuted } from '../store/choices.ts'
import { useSession } from '../store/session.ts'
import { Section, Select, Switch, TimeOfDay } from '../ui/controls.tsx'
import { t } from './words.ts'

const NIGHT = { from: 22 * 60, to: 7 * 60 }

type Change = (present: Preferences) => Partial<Preferences>

/** Unlike an action, it drops no change that is made while another is on its way. */
function useSaving(): { isSaving: boolean; failure: unknown; save(saving: Promise<void>): void } {
  const [pending, setPending] = useState(0)
  const [failure, setFailure] = useState<unknown>()
  function save(saving: Promise<void>): void {
    setPending((count) => count + 1)
    saving.then(() => setFailure(undefined), setFailure).finally(() => setPending((count) => count - 1))
  }
  return { isSaving: pending > 0, failure, save }
}

const minutes = (counts: number[]): [number, string][] => counts.map((count) => [count, duration(count * MINUTE)])

export function QuietSettings(): JSX.Element {
  const { choices, now } = useSession()
  const { isSaving, failure, save } = useSaving()
  const change = (changes: Change): void => save(choices.changePreferences(changes))
  const { quietHours, snoozeUntil, reminderMinutes, timeZone } = choices.preferences.value
  const snoozed: [number, string][] =
    snoozeUntil && snoozeUntil > now.value ? [[-1, common.until(moment(snoozeUntil))]] : []
  const setHours = (hours: Partial<typeof NIGHT>): void =>
    change((present) => {
      const next = { ...NIGHT, ...present.quietHours, ...hours }
      if (next.from === next.to) throw new Error(t.settings.sameTimes)
      return { quietHours: next }
    })
  return (
    <Section title={t.settings.quiet} hint={isSaving ? t.settings.saving : t.settings.quietHint} failure={failure}>
      <Select
        label={t.settings.snooze}
        value={snoozed.length > 0 ? -1 : 0}
        options={[[0, common.off], ...snoozed, ...minutes([30, 60, 120, 240, 480])]}
        onChange={(count) => change(() => ({ snoozeUntil: count > 0 ? Date.now() + count * MINUTE : null }))}
      />
      <Switch
        label={t.settings.quietHours}
        hint={timeZone}
        value={!!quietHours}
        onChange={(isOn) => change(() => ({ quietHours: isOn ? (choices.settings.value.quietHours ?? NIGHT) : null }))}
      />
      {quietHours && (
        <TimeOfDay
          isSaving={isSaving}
          label={t.settings.from}
          value={quietHours.from}
          onChange={(from) => setHours({ from })}
        />
      )}
      {quietHours && (
        <TimeOfDay
          isSaving={isSaving}
          label={t.settings.to}
          value={quietHours.to}
          onChange={(to) => setHours({ to })}
        />
      )}
      <Select
        label={t.settings.reminder}
        hint={t.settings.reminderHint}
        value={reminderMinutes ?? 0}
        options={[[0, common.off], ...minutes([2, 5, 10, 20, 30, 60])]}
        onChange={(count) => change(() => ({ reminderMinutes: count || null }))}
      />
    </Section>
  )
}

export function MuteSettings(): JSX.Element | null {
  const { choices, store } = useSession()
  const { failure, save } = useSaving()
  const { mutedMachines, mutedThreads } = choices.preferences.value
  const machines = store.roster.value.members.filter(({ role }) => role === 'machine')
  if (machines.length === 0) return null
  return (
    <Section title={t.settings.mute} hint={t.settings.muteHint} failure={failure}>
      {machines.map(({ id }) => (
        <Switch
          key={id}
          label={t.settings.muteNamed(store.nameOf(id))}
          value={mutedMachines.includes(id)}
          onChange={(isOn) => save(setMuted(choices, 'mutedMachines', id, isOn))}
        />
      ))}
      {mutedThreads.length > 0 && (
        <button
          type="button"
          class="quiet"
          onClick={() => save(choices.changePreferences(() => ({ mutedThreads: [] })))}
        >
          {t.settings.unmuteAll(mutedThreads.length)}
        </button>
      )}
    </Section>
  )
}
