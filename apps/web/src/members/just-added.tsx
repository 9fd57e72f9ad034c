import type { JSX } from 'preact'
import { useEffect } from 'preact/hooks'
import type { Member } from '#protocol'
import type { Added } from '../device/database.ts'
import { common } from '../language/words.ts'
import { added, hideCheck, loadAdded, memberOf } from '../pairing/newcomers.ts'
import { ownPasskeys, vouch } from '../passkeys/passkeys.ts'
import { useSession } from '../store/session.ts'
import { Problem, useAction } from '../ui/action.tsx'
import { Icon } from '../ui/icon.tsx'
import { t } from './words.ts'

/** The check characters of each member that this device has just added, until the user has compared them. */
export function JustAdded(): JSX.Element {
  const { device, store } = useSession()
  useEffect(() => void loadAdded(device), [])
  return (
    <>
      {added.value.map((note) => {
        const member = memberOf(store.roster.value, note)
        return member && note.check && <Check key={member.id} member={member} note={note} />
      })}
    </>
  )
}

function Check({ member, note }: { member: Member; note: Added }): JSX.Element {
  const { device, store } = useSession()
  const action = useAction()
  const roster = store.roster.value
  const run = (work: () => Promise<unknown>) => (): Promise<void> => action.run(() => work().then(store.refresh))
  const offersVouch = member.role === 'device' && ownPasskeys(device, roster).length > 0
  const isVouched = roster.vouches.some(({ subject }) => subject === member.id)
  return (
    <section class="panel stack tight" data-pairing aria-label={t.added.check}>
      <h2>{t.added.title(store.nameOf(member.id))}</h2>
      <p class="code" data-check>
        {note.check}
      </p>
      <small>{t.added.compare}</small>
      {offersVouch && (
        <p class="note">
          <Icon name={isVouched ? 'check' : 'key'} />
          <span>{isVouched ? t.added.vouched : t.added.needsVouch}</span>
        </p>
      )}
      <Problem of={action.failure} />
      {offersVouch && !isVouched && (
        <button type="button" class="primary" disabled={action.isBusy} onClick={run(() => vouch(device, member.id))}>
          {t.added.vouch}
        </button>
      )}
      <div class="pair">
        <button
          type="button"
          disabled={action.isBusy}
          onClick={run(() => device.append({ op: 'remove', member: member.id }))}
        >
          {t.added.undo}
        </button>
        <button type="button" onClick={() => hideCheck(device, note)}>
          {common.done}
        </button>
      </div>
    </section>
  )
}
