import type { JSX } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { limits, type Relay } from '#protocol'
import { type Database, read } from '../device/database.ts'
import { parseName } from '../device/name.ts'
import { mustInstallFirst, suggestedName } from '../device/platform.ts'
import { protectStorage } from '../device/storage.ts'
import { common } from '../language/words.ts'
import { Problem, useAction } from '../ui/action.tsx'
import { CodeField } from '../ui/code-field.tsx'
import { lazy } from '../ui/lazy.tsx'
import { linkedInvite } from '../ui/routes.ts'
import { Splash } from '../ui/splash.tsx'
import { found } from './found.ts'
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
  const [code, setCode] = useState<string>()
  const action = useAction()
  useEffect(() => {
    const follow = (): void => setInvite(linkedInvite())
    addEventListener('hashchange', follow)
    void read(database, 'joining').then(setCode)
    return () => removeEventListener('hashchange', follow)
  }, [])

  function enter(): Promise<void> {
    history.replaceState(null, '', location.pathname)
    void protectStorage()
    return onJoined()
  }

  async function askToJoin(): Promise<void> {
    setCode(await (await import('./joining.tsx')).offerDevice(database, relay, parseName(name)))
  }

  if (mustInstallFirst()) return <InstallFirst invite={invite} />
  if (code) {
    return (
      <Joining
        database={database}
        relay={relay}
        code={code}
        onJoined={enter}
        onCancel={() => database.delete('values', 'joining').then(() => setCode(undefined))}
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
