import type { JSX } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { encodeQR } from 'qr'
import { formatCode, type Membership, NodbellError, type Pairing, type Relay, startPairing } from '#protocol'
import type { Database } from '../device/database.ts'
import { join } from '../device/device.ts'
import { ensureKeys } from '../device/keys.ts'
import { common } from '../language/words.ts'
import { Problem, useAction } from '../ui/action.tsx'
import { Splash } from '../ui/splash.tsx'
import type { FirstRunProps } from './first-run.tsx'
import { t } from './words.ts'

export async function offerDevice(database: Database, relay: Relay, name: string): Promise<Pairing> {
  return startPairing(relay, await ensureKeys(database), 'device', name)
}

/** A further device's side of pairing: it shows its code, and then the check characters. */
export function Joining({
  database,
  relay,
  pairing,
  onJoined,
  onCancel,
}: FirstRunProps & { pairing: Pairing; onCancel(): void }): JSX.Element {
  const [welcome, setWelcome] = useState<Membership & { check: string }>()
  const action = useAction()
  useEffect(() => {
    const leaving = new AbortController()
    void action.run(() => pairing.welcome(leaving.signal).then(setWelcome))
    return () => leaving.abort()
  }, [])

  if (action.failure) {
    return (
      <Splash title={t.joining.failed} text="">
        <Problem of={action.failure} />
        <button type="button" class="primary" onClick={onCancel}>
          {common.retry}
        </button>
      </Splash>
    )
  }
  if (welcome) {
    return (
      <Splash title={t.joining.checkTitle} text={t.joining.checkText}>
        <p class="code" data-pairing data-check>
          {welcome.check}
        </p>
        <button
          type="button"
          class="primary"
          onClick={() => action.run(() => join(database, relay, welcome).then(onJoined))}
        >
          {t.joining.match}
        </button>
        <button type="button" onClick={() => action.run(() => Promise.reject(new NodbellError('wrong_account')))}>
          {t.joining.differ}
        </button>
      </Splash>
    )
  }
  const code = formatCode(pairing.code)
  return (
    <Splash title={t.joining.title} text={t.joining.text}>
      <Qr text={code} />
      <p class="code long" data-pairing data-code>
        {code}
      </p>
      <button type="button" class="quiet" onClick={onCancel}>
        {common.cancel}
      </button>
    </Splash>
  )
}

function Qr({ text }: { text: string }): JSX.Element {
  const rows = encodeQR(text, 'raw', { border: 4 })
  const path = rows.flatMap((row, y) => row.map((isDark, x) => (isDark ? `M${x} ${y}h1v1h-1z` : ''))).join('')
  return (
    <svg class="qr" viewBox={`0 0 ${rows.length} ${rows.length}`} role="img" aria-label={t.joining.qr}>
      <path d={path} />
    </svg>
  )
}
