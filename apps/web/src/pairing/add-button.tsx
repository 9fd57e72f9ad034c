import type { JSX } from 'preact'
import type { Role } from '#protocol'
import { isTrouble } from '../inbox/feed.ts'
import { t } from '../language/language.ts'
import { go } from '../shell/routes.ts'
import { useSession } from '../shell/session.ts'
import { Icon } from '../ui/icon.tsx'

/** Absent on a device that has lost its account, which can add nobody. */
export function AddButton({ kind, isPrimary }: { kind: Role; isPrimary?: boolean }): JSX.Element | null {
  if (isTrouble(useSession().feed.failure.value)) return null
  return (
    <button type="button" class={isPrimary ? 'primary' : 'quiet'} onClick={() => go(`#/add-${kind}`)}>
      <Icon name="plus" />
      {t.pairing.add[kind]}
    </button>
  )
}
