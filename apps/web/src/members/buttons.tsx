import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import { devicesOf, limits, type Member } from '#protocol'
import { parseName, rename } from '../device/name.ts'
import { useSession } from '../store/session.ts'
import { startOver } from '../store/start-over.ts'
import { ConfirmButton } from '../ui/confirm.tsx'
import { t } from './words.ts'

export function RenameButton({ member }: { member: Member }): JSX.Element {
  const { device, store } = useSession()
  const name = store.nameOf(member.id)
  const [typed, setTyped] = useState<string>()
  async function save(): Promise<void> {
    const next = parseName(typed ?? name)
    if (next !== name) await rename(device, member.id, next)
    await store.refresh()
    setTyped(undefined)
  }
  const label = t.members.renameNamed(name)
  return (
    <ConfirmButton icon="pencil" label={label} title={label} verb={t.members.save} work={save} isSafe>
      <label class="field">
        <span>{t.members.name}</span>
        <input
          value={typed ?? name}
          maxLength={limits.nameCharacters}
          required
          onInput={(event) => setTyped(event.currentTarget.value)}
        />
      </label>
    </ConfirmButton>
  )
}

/** Absent for the last device, which can only delete the account. */
export function RemoveButton({ member }: { member: Member }): JSX.Element | null {
  const { device, store } = useSession()
  const roster = store.roster.value
  const name = store.nameOf(member.id)
  const isSelf = member.id === device.self.id
  if (isSelf && devicesOf(roster).length === 1) return null

  async function remove(): Promise<void> {
    await device.append({ op: 'remove', member: member.id })
    await (isSelf ? startOver(device.database) : store.refresh())
  }

  return (
    <ConfirmButton
      icon="trash"
      label={t.members.removeNamed(name)}
      title={t.members.removeTitle(name)}
      verb={t.members.remove}
      work={remove}
    >
      <p>{isSelf ? t.members.removeSelf : t.members.removeText[member.role]}</p>
      <Names
        lead={t.members.brought}
        members={roster.members.filter(({ id, addedBy }) => addedBy === member.id && id !== member.id)}
      />
      {member.role === 'device' && <ExportAgain />}
    </ConfirmButton>
  )
}

/** A secret that was exported before a device's removal does not know of it. */
export function ExportAgain(): JSX.Element {
  const { members } = useSession().store.roster.value
  return <Names lead={t.members.exportAgain} members={members.filter(({ isExported }) => isExported)} />
}

/** A sentence that ends in a list of members. With no members, nothing. */
export function Names({ lead, members }: { lead: string; members: Member[] }): JSX.Element | null {
  const { store } = useSession()
  if (members.length === 0) return null
  return (
    <>
      <p>{lead}</p>
      <ul class="tags">
        {members.map(({ id }) => (
          <li key={id}>{store.nameOf(id)}</li>
        ))}
      </ul>
    </>
  )
}
