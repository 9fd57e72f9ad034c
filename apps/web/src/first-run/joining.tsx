import type { JSX } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { encodeQR } from 'qr'
import {
  declineWelcome,
  formatCode,
  type Membership,
  NodbellError,
  type Relay,
  resumePairing,
  startPairing,
} from '#protocol'
import { type Database, write } from '../device/database.ts'
import { enrol } from '../device/device.ts'
import { ensureKeys, readKeys } from '../device/keys.ts'
import { common } from '../language/words.ts'
import { Problem, useAction } from '../ui/action.tsx'
import { Splash } from '../ui/splash.tsx'
import type { FirstRunProps } from './first-run.tsx'
import { t } from './words.ts'

/** Resolves to the code. It is stored, so that a reload goes on with the same pairing. */
export async function offerDevice(database: Database, relay: Relay, name: string): Promise<string> {
  const { code } = await startPairing(relay, await ensureKeys(database), 'device', name)
  await write(database, 'joining', code)
  return code
}

/** A further device's side of pairing: it shows its code, and then the check characters. */
export function Joining({
  database,
  relay,
  code,
  onJoined,
  onCancel,
}: FirstRunProps & { code: string; onCancel(): void }): JSX.Element {
  const [welcome, setWelcome] = useState<Membership & { check: string }>()
  const action = useAction()
  useEffect(() => {
    const leaving = new AbortController()
    void action.run(async () => {
      const pairing = resumePairing(relay, await readKeys(database), 'device', code)
      setWelcome(await pairing.welcome(leaving.signal))
    })
    return () => leaving.abort()
  }, [])

  async function decline(membership: Membership): Promise<never> {
    await database.delete('values', 'joining')
    await declineWelcome(relay, membership)
    throw new NodbellError('wrong_account')
  }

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
          onClick={() => action.run(() => enrol(database, relay, async () => welcome).then(onJoined))}
        >
          {t.joining.match}
        </button>
        <button type="button" onClick={() => action.run(() => decline(welcome))}>
          {t.joining.differ}
        </button>
      </Splash>
    )
  }
  return (
    <Splash title={t.joining.title} text={t.joining.text}>
      <Qr text={formatCode(code)} />
      <p class="code long" data-pairing data-code>
        {formatCode(code)}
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
