import type { JSX } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { limits, type Pairing, type Relay } from '#protocol'
import type { Database } from '../device/database.ts'
import { mustInstallFirst, suggestedName } from '../device/platform.ts'
import { common } from '../language/words.ts'
import { Problem, useAction } from '../ui/action.tsx'
import { CodeField } from '../ui/code-field.tsx'
import { lazy } from '../ui/lazy.tsx'
import { linkedInvite } from '../ui/routes.ts'
import { Splash } from '../ui/splash.tsx'
import { found, parseName } from './found.ts'
import { t } from './words.ts'

const InstallFirst = lazy(async () => (await import('./install-first.tsx')).InstallFirst)
const Joining = lazy(async () => (await import('./joining.tsx')).Joining)

export interface FirstRunProps {
  database: Database
  relay: Relay
  onJoined(): Promise<void>
}

export function FirstRun({ database, relay, onJoined }: FirstRunProps): JSX.Element {
  const [invite, setInvite] = useState(linkedInvite)
  const [name, setName] = useState(suggestedName)
  const [pairing, setPairing] = useState<Pairing>()
  const action = useAction()
  useEffect(() => {
    const follow = (): void => setInvite(linkedInvite())
    addEventListener('hashchange', follow)
    return () => removeEventListener('hashchange', follow)
  }, [])

  function enter(): Promise<void> {
    history.replaceState(null, '', location.pathname)
    // Asks the browser not to evict the keys. It may say no.
    void navigator.storage?.persist?.()
    return onJoined()
  }

  async function askToJoin(): Promise<void> {
    setPairing(await (await import('./joining.tsx')).offerDevice(database, relay, parseName(name)))
  }

  if (mustInstallFirst()) return <InstallFirst invite={invite} />
  if (pairing) {
    return (
      <Joining
        database={database}
        relay={relay}
        pairing={pairing}
        onJoined={enter}
        onCancel={() => setPairing(undefined)}
      />
    )
  }
  return (
    <Splash title={t.firstRun.title} text={t.firstRun.text}>
      <form class="stack" onSubmit={action.submit(() => found(database, relay, invite, name).then(enter))}>
        <div class="stack tight">
          <CodeField label={common.invite} value={invite} onChange={setInvite} />
          {!linkedInvite() && <small>{t.firstRun.inviteHint}</small>}
        </div>
        <label class="field">
          <span>{t.firstRun.name}</span>
          <input
            value={name}
            maxLength={limits.nameCharacters}
            required
            onInput={(event) => setName(event.currentTarget.value)}
          />
        </label>
        <Problem of={action.failure} />
        <button type="submit" class="primary" disabled={action.isBusy}>
          {t.firstRun.start}
        </button>
        <button type="button" class="quiet" disabled={action.isBusy} onClick={() => action.run(askToJoin)}>
          {t.firstRun.join}
        </button>
      </form>
    </Splash>
  )
}
