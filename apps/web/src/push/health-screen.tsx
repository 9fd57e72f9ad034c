import type { JSX } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { api, type Delivery, type OutputOf, pause, SECOND } from '#protocol'
import { moment } from '../language/time.ts'
import { common } from '../language/words.ts'
import { setMuted } from '../store/choices.ts'
import { type Session, useSession } from '../store/session.ts'
import type { StoredEvent } from '../store/stored-event.ts'
import { Problem, useAction } from '../ui/action.tsx'
import { Section } from '../ui/controls.tsx'
import { Icon } from '../ui/icon.tsx'
import { Page } from '../ui/page.tsx'
import { withoutMarks } from '../ui/prose.ts'
import { Tile } from '../ui/tile.tsx'
import { Exact, Prose } from '../ui/visible.tsx'
import { t } from './health-words.ts'
import { NotificationsPrompt } from './notifications-prompt.tsx'
import { SilenceNotice, silencesOf } from './silence.tsx'
import { verdictOn } from './verdict.ts'

type DeviceStatus = OutputOf<typeof api.readPushStatus>['devices'][number]
type Ring = { delivery: Delivery; event: StoredEvent | undefined }
type Health = { devices: DeviceStatus[]; rings: Ring[] }

const REFRESH_MS = 1.5 * SECOND

async function readHealth({ device, notifications }: Session): Promise<Health> {
  await notifications.check()
  const [{ devices }, { deliveries }] = await Promise.all([
    device.call(api.readPushStatus, {}),
    device.call(api.readRings, {}),
  ])
  const rings = deliveries.map(async (delivery) => ({
    delivery,
    event: await device.database.get('events', delivery.event ?? ''),
  }))
  return { devices, rings: await Promise.all(rings) }
}

/** Answers "Why did it not ring?": first what silences this device now, then what became of each recent push. */
export function HealthScreen(): JSX.Element {
  const session = useSession()
  const [{ health, failure }, setState] = useState<{ health?: Health; failure?: unknown }>({})
  useEffect(() => {
    const leaving = new AbortController()
    async function watch(): Promise<never> {
      for (;;) {
        if (!document.hidden)
          setState(
            await readHealth(session).then(
              (now) => ({ health: now }),
              (error) => ({ failure: error }),
            ),
          )
        await pause(REFRESH_MS, leaving.signal)
      }
    }
    watch().catch(() => {})
    return () => leaving.abort()
  }, [])

  const silences = silencesOf(session)
  const own = health?.devices.find(({ id }) => id === session.device.self.id)
  const isClear = own?.subscribed && !own.quiet && silences.length === 0 && session.notifications.state.value === 'on'
  return (
    <Page title={common.screens.health} back="#/settings">
      <NotificationsPrompt />
      {silences.map((silence) => (
        <SilenceNotice key={silence.key} silence={silence} />
      ))}
      {isClear && <Tile icon="bell" words={t.clear} />}
      <Problem of={failure} />
      {health && (
        <>
          <Section title={t.lastEvents} hint={t.hint}>
            {health.rings.length === 0 && <small class="row">{t.none}</small>}
            {health.rings.map((ring) => (
              <RingRow key={ring.delivery.id} {...ring} />
            ))}
          </Section>
          <Section title={t.devices}>
            {health.devices.map((status) => (
              <DeviceRow key={status.id} {...status} />
            ))}
          </Section>
        </>
      )}
    </Page>
  )
}

function RingRow({ delivery, event }: Ring): JSX.Element {
  const { store, choices } = useSession()
  const action = useAction()
  const thread = event?.preview.thread ?? ''
  const isStillMuted =
    delivery.cause === 'conversation_muted' && choices.preferences.value.mutedThreads.includes(thread)
  const about = event && [store.nameOf(event.machine), withoutMarks(event.preview.kind, event.preview.text)]
  return (
    <div class="ring" data-event={delivery.event}>
      <p class="about-ring">
        <span class="clipped">
          <Prose text={about?.filter(Boolean).join(' · ') ?? (delivery.event ? '…' : t.otherPush)} />
        </span>
        <small>{moment(delivery.createdAt)}</small>
      </p>
      <Verdict on={delivery} />
      <Problem of={action.failure} />
      {isStillMuted && (
        <button type="button" onClick={() => action.run(() => setMuted(choices, 'mutedThreads', thread, false))}>
          {t.unmute}
        </button>
      )}
    </div>
  )
}

function DeviceRow({ id, subscribed, quiet, last }: DeviceStatus): JSX.Element {
  const { device, store } = useSession()
  const action = useAction()
  const name = store.nameOf(id)
  const facts = [id === device.self.id && common.thisDevice, !subscribed ? t.off : quiet ? t.quiet : t.on]
  return (
    <section class="ring" aria-label={name}>
      <p>
        <strong>{name}</strong>
        <small>{facts.filter(Boolean).join(' · ')}</small>
        {last && <small>{`${t.lastPush} ${moment(last.createdAt)}`}</small>}
      </p>
      {last && <Verdict on={last} />}
      <Problem of={action.failure} />
      <button
        type="button"
        disabled={!subscribed || action.isBusy}
        onClick={() => action.run(() => device.call(api.testPush, { id }))}
      >
        {t.test}
      </button>
    </section>
  )
}

function Verdict({ on }: { on: Delivery }): JSX.Element {
  const [title, text] = verdictOn(on)
  const hasRung = on.shownAt !== undefined
  const hasFailed = !hasRung && ['refused', 'gone', 'expired'].includes(on.outcome)
  return (
    <div class="verdict" data-tone={hasRung ? 'good' : hasFailed ? 'bad' : undefined}>
      <Icon name={hasRung ? 'check' : hasFailed ? 'warning' : on.outcome === 'muted' ? 'muted' : 'clock'} />
      <p>
        <strong>{title}</strong>
        {text && <small>{text}</small>}
        {hasFailed && on.reason && (
          <code>
            <Exact text={on.reason.slice(0, 160)} />
          </code>
        )}
      </p>
    </div>
  )
}
