import type { JSX } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { api, type Delivery, type OutputOf, pause } from '#protocol'
import { duration, moment } from '../language/time.ts'
import { common } from '../language/words.ts'
import { useSession } from '../store/session.ts'
import { Problem, useAction } from '../ui/action.tsx'
import { Page } from '../ui/page.tsx'
import { Tile } from '../ui/tile.tsx'
import { t } from './health-words.ts'
import { NotificationsPrompt } from './notifications-prompt.tsx'

type DeviceStatus = OutputOf<typeof api.readPushStatus>['devices'][number]

const REFRESH_MS = 1500

export function HealthScreen(): JSX.Element {
  const { device } = useSession()
  const [{ devices, failure }, setState] = useState<{ devices?: DeviceStatus[]; failure?: unknown }>({})
  useEffect(() => {
    const leaving = new AbortController()
    async function watch(): Promise<never> {
      for (;;) {
        if (!document.hidden) setState(await device.call(api.readPushStatus, {}).catch((error) => ({ failure: error })))
        await pause(REFRESH_MS, leaving.signal)
      }
    }
    watch().catch(() => {})
    return () => leaving.abort()
  }, [])
  return (
    <Page title={common.screens.health} back="#/settings">
      <NotificationsPrompt />
      <Problem of={failure} />
      {devices?.map((status) => (
        <DeviceHealth key={status.id} {...status} />
      ))}
      <small class="inset">{t.health.hint}</small>
    </Page>
  )
}

function DeviceHealth({ id, subscribed, quiet, last }: DeviceStatus): JSX.Element {
  const { device, store } = useSession()
  const action = useAction()
  const name = store.nameOf(id)
  const facts = [
    id === device.self.id && common.thisDevice,
    !subscribed ? t.health.off : quiet ? t.health.quiet : t.health.on,
  ]
  return (
    <Tile icon={subscribed && !quiet ? 'bell' : 'muted'} words={[name, facts.filter(Boolean).join(' · ')]} label={name}>
      {last && <LastPush {...last} />}
      <Problem of={action.failure} />
      <button
        type="button"
        disabled={!subscribed || action.isBusy}
        onClick={() => action.run(() => device.call(api.testPush, { id }))}
      >
        {t.health.test}
      </button>
    </Tile>
  )
}

function LastPush({ outcome, reason, createdAt, acceptedAt, shownAt }: Delivery): JSX.Element {
  const after = (time: number | undefined): string | false =>
    time !== undefined && t.health.after(duration(Math.max(time - createdAt, 0)))
  const rows = [
    [t.health.last, moment(createdAt)],
    [
      t.health.service,
      [t.health.outcomes[outcome], outcome === 'accepted' ? after(acceptedAt) : reason].filter(Boolean).join(' · '),
    ],
    [t.health.shown, after(shownAt) || t.health.notShown],
  ]
  return (
    <dl class="table">
      {rows.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  )
}
