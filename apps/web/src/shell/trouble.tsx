import type { JSX } from 'preact'
import { common } from '../language/words.ts'
import { RestoreForm } from '../members/restore.tsx'
import { useSession } from '../store/session.ts'
import { startOver } from '../store/start-over.ts'
import { isCutOff, type Trouble } from '../store/sync.ts'
import { ConfirmButton } from '../ui/confirm.tsx'
import { Copyable } from '../ui/copyable.tsx'
import { t } from './trouble-words.ts'

/** Says which of the things that cut a device off has happened, and how to go on. */
export function TroubleNotice({ trouble }: { trouble: Trouble }): JSX.Element {
  const { device, sync } = useSession()
  const [title, text] = t.troubles[trouble.code]
  async function updateApp(): Promise<void> {
    await (await navigator.serviceWorker?.getRegistration())?.update().catch(() => {})
    location.reload()
  }
  return (
    <section class="panel stack" role="alert">
      <h1>{title}</h1>
      <p>{text}</p>
      {trouble.code === 'unknown_account' && <RestoreForm />}
      {trouble.code === 'roster_forked' && <Copyable text={`nodbell-relay accounts remove ${device.self.account}`} />}
      {!isCutOff(trouble) && (
        <button type="button" class="primary" onClick={trouble.code === 'client_too_old' ? updateApp : sync.wake}>
          {trouble.code === 'client_too_old' ? common.update : common.retry}
        </button>
      )}
      {(isCutOff(trouble) || trouble.code === 'roster_forked') && (
        <ConfirmButton
          label={t.trouble.startOver}
          title={t.trouble.startOverTitle}
          verb={t.trouble.erase}
          work={() => startOver(device.database)}
        >
          <p>{t.trouble.startOverText}</p>
        </ConfirmButton>
      )}
    </section>
  )
}
