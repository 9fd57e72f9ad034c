import type { JSX } from 'preact'
import type { Member } from '#protocol'
import { common } from '../language/words.ts'
import { AddButton } from '../pairing/add-button.tsx'
import { useSession } from '../store/session.ts'
import { startOver } from '../store/start-over.ts'
import { ConfirmButton } from '../ui/confirm.tsx'
import { Icon } from '../ui/icon.tsx'
import { Page } from '../ui/page.tsx'
import { t } from './words.ts'

export function MembersScreen(): JSX.Element {
  const { members } = useSession().store.roster.value
  return (
    <Page title={common.screens.members}>
      {(['machine', 'device'] as const).map((role) => (
        <section key={role} class="group">
          <h2>{t.members.groups[role]}</h2>
          <ul class="rows">
            {members
              .filter((member) => member.role === role)
              .map((member) => (
                <Row key={member.id} member={member} />
              ))}
            <li>
              <AddButton kind={role} />
            </li>
          </ul>
          <small>{t.members.hints[role]}</small>
        </section>
      ))}
    </Page>
  )
}

function Row({ member }: { member: Member }): JSX.Element {
  const { device, store } = useSession()
  const { members } = store.roster.value
  const name = store.nameOf(member.id)
  const isSelf = member.id === device.self.id
  const isLast = isSelf && members.filter(({ role }) => role === 'device').length === 1
  const brought = members.filter(({ id, addedBy }) => addedBy === member.id && id !== member.id)
  const origin = member.addedBy === member.id ? t.members.founder : t.members.addedBy(store.nameOf(member.addedBy))
  const isOrphan = Object.hasOwn(store.roster.value.removed, member.addedBy)

  async function remove(): Promise<void> {
    await device.append({ op: 'remove', member: member.id })
    await store.refresh()
    if (isSelf) await startOver(device.database)
  }

  return (
    <li class="row">
      <span class="disc">
        <Icon name={member.role} />
      </span>
      <p>
        <strong>{name}</strong>
        <small class={isOrphan ? 'wrong' : undefined}>
          {[isSelf && common.thisDevice, origin, isOrphan && t.members.sinceRemoved].filter(Boolean).join(' · ')}
        </small>
      </p>
      {!isLast && (
        <ConfirmButton
          icon
          label={t.members.removeNamed(name)}
          title={t.members.removeTitle(name)}
          verb={t.members.remove}
          work={remove}
        >
          <p>{isSelf ? t.members.removeSelf : t.members.removeText[member.role]}</p>
          {brought.length > 0 && (
            <>
              <p>{t.members.brought}</p>
              <ul class="tags">
                {brought.map(({ id }) => (
                  <li key={id}>{store.nameOf(id)}</li>
                ))}
              </ul>
            </>
          )}
        </ConfirmButton>
      )}
    </li>
  )
}
