import type { JSX } from 'preact'
import { DAY, MINUTE, type Preferences } from '#protocol'
import { moment } from '../language/time.ts'
import { setMuted } from '../store/choices.ts'
import { type Session, useSession } from '../store/session.ts'
import { Problem, useAction } from '../ui/action.tsx'
import { Icon } from '../ui/icon.tsx'
import { t } from './words.ts'

/** Something that keeps this device from ringing now, and the way to end it. */
export interface Silence {
  key: string
  words: [cause: string, remedy: string]
  end(): Promise<void>
}

/** When the quiet hours end, if they are in force. The relay applies them in this device's time zone. */
export function quietHoursEnd(hours: Preferences['quietHours'], now: number): number | undefined {
  if (!hours) return undefined
  const date = new Date(now)
  const minute = date.getHours() * 60 + date.getMinutes()
  const day = DAY / MINUTE
  const sinceStart = (end: number): number => (end - hours.from + day) % day
  if (sinceStart(minute) >= sinceStart(hours.to)) return undefined
  return date.setHours(0, hours.to + (hours.to < minute ? day : 0), 0, 0)
}

/** `threads` are the conversations whose mute is worth a mention. */
export function silencesOf({ choices, notifications, store, now }: Session, threads?: string[]): Silence[] {
  const { snoozeUntil, quietHours, mutedMachines, mutedThreads } = choices.preferences.value
  const words = t.silence
  const set = (changes: Partial<Preferences>) => (): Promise<void> => choices.changePreferences(() => changes)
  const silences: Silence[] = []
  if (notifications.state.value === 'on' && notifications.refusal.value)
    silences.push({ key: 'refused', words: words.refused, end: notifications.renew })
  if (snoozeUntil && snoozeUntil > now.value)
    silences.push({ key: 'snooze', words: words.snooze(moment(snoozeUntil)), end: set({ snoozeUntil: null }) })
  const quietUntil = quietHoursEnd(quietHours, now.value)
  if (quietUntil)
    silences.push({ key: 'hours', words: words.quietHours(moment(quietUntil)), end: set({ quietHours: null }) })
  for (const { id } of store.roster.value.members.filter(({ id }) => mutedMachines.includes(id)))
    silences.push({
      key: id,
      words: words.machine(store.nameOf(id)),
      end: () => setMuted(choices, 'mutedMachines', id, false),
    })
  const muted = mutedThreads.filter((thread) => threads?.includes(thread) ?? true)
  const unmute = (): Promise<void> =>
    choices.changePreferences((present) => ({
      mutedThreads: present.mutedThreads.filter((one) => !muted.includes(one)),
    }))
  if (muted.length > 0) silences.push({ key: 'conversations', words: words.conversations(muted.length), end: unmute })
  return silences
}

/** A snooze or a mute is easily forgotten, and then looks like a phone that has stopped ringing. */
export function FirstSilence(): JSX.Element | null {
  const session = useSession()
  const [first] = silencesOf(
    session,
    session.store.waiting.value.map(({ preview }) => preview.thread),
  )
  return first ? <SilenceNotice key={first.key} silence={first} /> : null
}

export function SilenceNotice({ silence }: { silence: Silence }): JSX.Element {
  const action = useAction()
  const [cause, remedy] = silence.words
  return (
    <section class="stack tight" aria-label={cause}>
      <p class="note warn silence">
        <Icon name="muted" />
        <a href="#/push">{cause}</a>
        <button type="button" class="quiet" disabled={action.isBusy} onClick={() => action.run(silence.end)}>
          {remedy}
        </button>
      </p>
      <Problem of={action.failure} />
    </section>
  )
}
