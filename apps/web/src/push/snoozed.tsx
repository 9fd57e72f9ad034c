import type { JSX } from 'preact'
import { moment } from '../language/time.ts'
import { common } from '../language/words.ts'
import { useSession } from '../store/session.ts'
import { Problem, useAction } from '../ui/action.tsx'
import { Tile } from '../ui/tile.tsx'
import { t } from './words.ts'

/** A snooze is easily forgotten, and then looks like a phone that has stopped ringing. */
export function Snoozed(): JSX.Element | null {
  const { choices, now } = useSession()
  const action = useAction()
  const { snoozeUntil } = choices.preferences.value
  if (!snoozeUntil || snoozeUntil <= now.value) return null
  const end = (): Promise<void> => choices.changePreferences(() => ({ snoozeUntil: null }))
  return (
    <Tile icon="muted" words={[t.snooze.snoozed, common.until(moment(snoozeUntil))]} label={t.snooze.snoozed}>
      <Problem of={action.failure} />
      <button type="button" disabled={action.isBusy} onClick={() => action.run(end)}>
        {t.snooze.endSnooze}
      </button>
    </Tile>
  )
}
