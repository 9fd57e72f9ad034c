import type { JSX } from 'preact'
import { common } from '../language/words.ts'
import { useSession } from '../store/session.ts'
import { Problem, useAction } from '../ui/action.tsx'
import { Tile } from '../ui/tile.tsx'
import { t } from './words.ts'

/** Says why this device would not ring, and offers the fix. An optional prompt is not shown again once it was declined. */
export function NotificationsPrompt({ isOptional }: { isOptional?: boolean }): JSX.Element | null {
  const { notifications, choices } = useSession()
  const action = useAction()
  const state = notifications.state.value
  if (state === 'on' || state === 'checking' || (isOptional && choices.settings.value.notifications === false))
    return null
  return (
    <Tile icon={state === 'off' ? 'bell' : 'muted'} words={t.push.states[state]} label={common.screens.notifications}>
      <Problem of={action.failure ?? (state === 'broken' && !action.isBusy && notifications.failure.value)} />
      {state !== 'unsupported' && (
        <button type="button" class="primary" disabled={action.isBusy} onClick={() => action.run(notifications.turnOn)}>
          {action.isBusy ? t.push.turningOn : t.push.turnOn}
        </button>
      )}
      {isOptional && (
        <button type="button" class="quiet" onClick={() => choices.changeSettings({ notifications: false })}>
          {t.push.notNow}
        </button>
      )}
    </Tile>
  )
}
