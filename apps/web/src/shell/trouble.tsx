import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import { api, parseCode } from '#protocol'
import { common } from '../language/words.ts'
import { useSession } from '../store/session.ts'
import { startOver } from '../store/start-over.ts'
import type { Trouble } from '../store/sync.ts'
import { Problem, useAction } from '../ui/action.tsx'
import { CodeField } from '../ui/code-field.tsx'
import { ConfirmButton } from '../ui/confirm.tsx'
import { inviteIn, linkedInvite } from '../ui/routes.ts'
import { t } from './trouble-words.ts'

/** Says which of the things that cut a device off has happened, and how to go on. */
export function TroubleNotice({ trouble }: { trouble: Trouble }): JSX.Element {
  const { device, sync } = useSession()
  const [title, text] = t.troubles[trouble.code]
  const isFinal = ['member_removed', 'unknown_account', 'roster_forked'].includes(trouble.code)
  async function updateApp(): Promise<void> {
    await (await navigator.serviceWorker?.getRegistration())?.update().catch(() => {})
    location.reload()
  }
  return (
    <section class="panel stack" role="alert">
      <h1>{title}</h1>
      <p>{text}</p>
      {trouble.facts.detail && <code>{trouble.facts.detail}</code>}
      {trouble.code === 'unknown_account' && <Restore />}
      {isFinal ? (
        <ConfirmButton
          label={t.trouble.startOver}
          title={t.trouble.startOverTitle}
          verb={t.trouble.erase}
          work={() => startOver(device.database)}
        >
          <p>{t.trouble.startOverText}</p>
        </ConfirmButton>
      ) : (
        <button type="button" class="primary" onClick={trouble.code === 'client_too_old' ? updateApp : sync.wake}>
          {trouble.code === 'client_too_old' ? common.update : common.retry}
        </button>
      )}
    </section>
  )
}

/** Brings the same account back on a relay that has lost it, so that no machine has to pair again. */
function Restore(): JSX.Element {
  const { device, sync } = useSession()
  const [invite, setInvite] = useState(linkedInvite)
  const action = useAction()
  async function restore(): Promise<void> {
    const entry = (await device.database.get('entries', 1)) as string
    await device.call(api.createAccount, { invite: parseCode(inviteIn(invite)), entry })
    await device.sync()
    sync.wake()
  }
  return (
    <form class="stack" onSubmit={action.submit(restore)}>
      <CodeField label={common.invite} value={invite} onChange={setInvite} />
      <Problem of={action.failure} />
      <button type="submit" class="primary" disabled={action.isBusy}>
        {t.trouble.restore}
      </button>
    </form>
  )
}
