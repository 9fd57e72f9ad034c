import type { JSX } from 'preact'
import type { Role } from '#protocol'
import { common } from '../language/words.ts'
import { useSession } from '../store/session.ts'
import { isTrouble } from '../store/sync.ts'
import { Icon } from '../ui/icon.tsx'
import { go } from '../ui/routes.ts'

/** Absent on a device that has lost its account, which can add nobody. */
export function AddButton({ kind, isPrimary }: { kind: Role; isPrimary?: boolean }): JSX.Element | null {
  if (isTrouble(useSession().sync.failure.value)) return null
  return (
    <button type="button" class={isPrimary ? 'primary' : 'quiet'} onClick={() => go(`#/add-${kind}`)}>
      <Icon name="plus" />
      {common.addMember[kind]}
    </button>
  )
}
