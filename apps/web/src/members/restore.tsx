// After a relay has lost data, its roster may have a member that the user had removed. So the user confirms who stays.
import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import { parseCode, restoreAccount } from '#protocol'
import { moment } from '../language/time.ts'
import { common } from '../language/words.ts'
import { useSession } from '../store/session.ts'
import { Problem, useAction } from '../ui/action.tsx'
import { CodeField } from '../ui/code-field.tsx'
import { inviteIn, linkedInvite } from '../ui/routes.ts'
import { ExportAgain, Names } from './buttons.tsx'
import { t } from './words.ts'

/** Brings the same account back on a relay that has lost it, so that no machine has to pair again. */
export function RestoreForm(): JSX.Element {
  const { device, store, sync } = useSession()
  const [invite, setInvite] = useState(linkedInvite)
  const [choices, unconfirmed] = useConfirmation()
  const action = useAction()
  async function restore(): Promise<void> {
    await restoreAccount(device, parseCode(inviteIn(invite)), unconfirmed)
    await store.refresh()
    sync.wake()
  }
  return (
    <form class="stack" onSubmit={action.submit(restore)}>
      <CodeField label={common.invite} value={invite} onChange={setInvite} />
      {choices}
      <Problem of={action.failure} />
      <button type="submit" class="primary" disabled={action.isBusy}>
        {t.restore.bringBack}
      </button>
    </form>
  )
}

export function BackupReview({ at, onDone }: { at: number; onDone(): Promise<void> }): JSX.Element {
  const { device, store } = useSession()
  const [choices, unconfirmed] = useConfirmation()
  const action = useAction()
  async function confirm(): Promise<void> {
    for (const member of unconfirmed) await device.append({ op: 'remove', member })
    await store.refresh()
    await onDone()
  }
  return (
    <form class="panel stack" aria-label={t.restore.backupTitle} onSubmit={action.submit(confirm)}>
      <h2>{t.restore.backupTitle}</h2>
      <p>{t.restore.backupText(moment(at))}</p>
      {choices}
      <Problem of={action.failure} />
      <button type="submit" class="primary" disabled={action.isBusy}>
        {t.restore.confirm}
      </button>
    </form>
  )
}

/** A list to tick, and the ids that are not ticked. A device can approve, so it stays only if the user ticks it. */
function useConfirmation(): [choices: JSX.Element, unconfirmed: string[]] {
  const { device, store } = useSession()
  const [ticks, setTicks] = useState<Record<string, boolean>>({})
  const others = store.roster.value.members.filter(({ id }) => id !== device.self.id)
  const unconfirmed = others.filter(({ id, role }) => !(ticks[id] ?? role === 'machine'))
  const choices = (
    <>
      {(['device', 'machine'] as const).map((role) => {
        const members = others.filter((member) => member.role === role)
        return (
          members.length > 0 && (
            <fieldset key={role} class="choices">
              <legend>{t.restore.choose[role]}</legend>
              {members.map((member) => (
                <label key={member.id}>
                  <input
                    type="checkbox"
                    checked={!unconfirmed.includes(member)}
                    onChange={({ currentTarget }) => setTicks({ ...ticks, [member.id]: currentTarget.checked })}
                  />
                  <span>{store.nameOf(member.id)}</span>
                </label>
              ))}
            </fieldset>
          )
        )
      })}
      <Names lead={t.restore.removes} members={unconfirmed} />
      {unconfirmed.some(({ role }) => role === 'device') && <ExportAgain />}
    </>
  )
  return [choices, unconfirmed.map(({ id }) => id)]
}
