import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import { limits, type Preferences } from '#protocol'
import { duration, moment } from '../language/time.ts'
import { common } from '../language/words.ts'
import { withId } from '../store/choices.ts'
import { useSession } from '../store/session.ts'
import { Section, Select, Switch, TimeOfDay } from '../ui/controls.tsx'
import { t } from './words.ts'

const MINUTE = 60_000
const NIGHT = { from: 22 * 60, to: 7 * 60 }

type Change = (present: Preferences) => Partial<Preferences>

/** Unlike an action, it drops no change that is made while another is on its way. */
function useChange(): [failure: unknown, change: (changes: Change) => void] {
  const { choices } = useSession()
  const [failure, setFailure] = useState<unknown>()
  return [failure, (changes) => void choices.changePreferences(changes).then(() => setFailure(undefined), setFailure)]
}

const minutes = (counts: number[]): [number, string][] => counts.map((count) => [count, duration(count * MINUTE)])

export function QuietSettings(): JSX.Element {
  const { choices, now } = useSession()
  const [failure, change] = useChange()
  const { quietHours, snoozeUntil, reminderMinutes, timeZone } = choices.preferences.value
  const snoozed: [number, string][] =
    snoozeUntil && snoozeUntil > now.value ? [[-1, common.until(moment(snoozeUntil))]] : []
  const setHours = (hours: Partial<typeof NIGHT>): void =>
    change((present) => ({ quietHours: { ...NIGHT, ...present.quietHours, ...hours } }))
  return (
    <Section title={t.settings.quiet} hint={t.settings.quietHint} failure={failure}>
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
        onChange={(isOn) => change(() => ({ quietHours: isOn ? NIGHT : null }))}
      />
      {quietHours && (
        <TimeOfDay label={t.settings.from} value={quietHours.from} onChange={(from) => setHours({ from })} />
      )}
      {quietHours && <TimeOfDay label={t.settings.to} value={quietHours.to} onChange={(to) => setHours({ to })} />}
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
  const [failure, change] = useChange()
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
          onChange={(isOn) =>
            change((present) => ({ mutedMachines: withId(present.mutedMachines, id, isOn, limits.members) }))
          }
        />
      ))}
      {mutedThreads.length > 0 && (
        <button type="button" class="quiet" onClick={() => change(() => ({ mutedThreads: [] }))}>
          {t.settings.unmuteAll(mutedThreads.length)}
        </button>
      )}
    </Section>
  )
}
