import '../styles/members.css'
import type { JSX } from 'preact'
import type { Member } from '#protocol'
import { ago, day } from '../language/time.ts'
import { common } from '../language/words.ts'
import { AddButton } from '../pairing/add-button.tsx'
import { added, memberOf } from '../pairing/newcomers.ts'
import { useSession } from '../store/session.ts'
import { isTrouble } from '../store/sync.ts'
import { Icon } from '../ui/icon.tsx'
import { Page } from '../ui/page.tsx'
import { RemoveButton, RenameButton } from './buttons.tsx'
import { type Facts, isSilent, useMemberFacts } from './facts.ts'
import { t } from './words.ts'

export function MembersScreen(): JSX.Element {
  const { store, now } = useSession()
  const facts = useMemberFacts(now.value)
  return (
    <Page title={common.screens.members}>
      {(['machine', 'device'] as const).map((role) => (
        <section key={role} class="group">
          <h2>{t.members.groups[role]}</h2>
          <ul class="rows">
            {store.roster.value.members
              .filter((member) => member.role === role)
              .map((member) => (
                <Row key={member.id} member={member} facts={facts?.members.find(({ id }) => id === member.id)} />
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

function Row({ member, facts }: { member: Member; facts: Facts | undefined }): JSX.Element {
  const { device, store, sync, now } = useSession()
  const roster = store.roster.value
  const isOnline = store.links.value.some(({ machine }) => machine === member.id)

  function presence(): string | undefined {
    if (member.id === device.self.id) return common.thisDevice
    if (isOnline) return t.members.online
    if (!facts) return undefined
    if (facts.seenAt) return t.members.seen(ago(facts.seenAt, now.value))
    return added.value.some((note) => memberOf(roster, note) === member) ? t.members.unfinished : t.members.notSeen
  }

  function warning(): string | undefined {
    if (facts?.outdated) return t.members.outdated
    return facts && !isOnline && isSilent(member, facts, now.value) ? t.members.silent : undefined
  }

  const origin = member.addedBy === member.id ? t.members.founder : t.members.addedBy(store.nameOf(member.addedBy))
  return (
    <li class="member">
      <span class="disc">
        <Icon name={member.role} />
      </span>
      <strong>{store.nameOf(member.id)}</strong>
      {!isTrouble(sync.failure.value) && (
        <span class="tools">
          <RenameButton member={member} />
          <RemoveButton member={member} />
        </span>
      )}
      <p>
        <small>{[presence(), facts?.version && t.members.version(facts.version)].filter(Boolean).join(' · ')}</small>
        <small>{[origin, facts && day(facts.addedAt)].filter(Boolean).join(' · ')}</small>
      </p>
      {warning() && (
        <p class="note warn">
          <Icon name="warning" />
          <span>{warning()}</span>
        </p>
      )}
    </li>
  )
}
