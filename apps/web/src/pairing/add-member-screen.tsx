import '../styles/newcomer.css'
import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import { findNewcomer, type Newcomer, type Role } from '#protocol'
import { common } from '../language/words.ts'
import { useSession } from '../store/session.ts'
import { Problem, useAction } from '../ui/action.tsx'
import { CodeField } from '../ui/code-field.tsx'
import { Copyable } from '../ui/copyable.tsx'
import { Icon } from '../ui/icon.tsx'
import { lazy } from '../ui/lazy.tsx'
import { Page } from '../ui/page.tsx'
import { go, useRemembered } from '../ui/routes.ts'
import { addNewcomer } from './newcomers.ts'
import { t } from './words.ts'

const Scanner = lazy(async () => (await import('./scanner.tsx')).Scanner)

export function AddMemberScreen({ kind }: { kind: Role }): JSX.Element {
  const { device, store } = useSession()
  const [code, setCode] = useRemembered('code', '')
  const [isScanning, setScanning] = useState(false)
  const [newcomer, setNewcomer] = useState<Newcomer>()
  const action = useAction()

  const find = async (typed: string): Promise<void> => setNewcomer(await findNewcomer(device, typed, kind))

  function onScan(scanned: string): void {
    setScanning(false)
    setCode(scanned)
    void action.run(() => find(scanned))
  }

  async function confirm(found: Newcomer): Promise<void> {
    await addNewcomer(device, found)
    await store.refresh()
    setCode('')
    go('#/')
  }

  if (newcomer) {
    return (
      <Page title={common.addMember[kind]}>
        <form class="panel stack newcomer" data-pairing onSubmit={action.submit(() => confirm(newcomer))}>
          <span class="disc">
            <Icon name={kind} />
          </span>
          <h2>{newcomer.offer.name}</h2>
          <p>{t.pairing.grants[kind]}</p>
          <Problem of={action.failure} />
          <div class="pair">
            <button type="button" onClick={() => setNewcomer(undefined)}>
              {common.cancel}
            </button>
            <button type="submit" class="primary" disabled={action.isBusy}>
              {t.pairing.confirm}
            </button>
          </div>
        </form>
      </Page>
    )
  }
  return (
    <Page title={common.addMember[kind]}>
      <ol class="steps panel" data-pairing>
        <li>
          {t.pairing.first[kind]}
          <Copyable
            text={
              kind === 'machine'
                ? `nodbell pair ${device.relay.origin}#${device.self.account}`
                : new URL('.', location.href).href
            }
          />
          {kind === 'machine' && <small>{t.pairing.byHand}</small>}
        </li>
        <li>
          {t.pairing.second}
          <form class="stack" onSubmit={action.submit(() => find(code))}>
            {isScanning && <Scanner onCode={onScan} />}
            <button type="button" onClick={() => setScanning(!isScanning)}>
              <Icon name="camera" />
              {isScanning ? t.pairing.stopScan : t.pairing.scan}
            </button>
            <CodeField label={t.pairing.code} value={code} onChange={setCode} />
            <Problem of={action.failure} />
            <button type="submit" class="primary" disabled={action.isBusy}>
              {t.pairing.continue}
            </button>
          </form>
        </li>
      </ol>
    </Page>
  )
}
