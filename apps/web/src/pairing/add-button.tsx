import type { JSX } from 'preact'
import type { Role } from '#protocol'
import { t } from '../language/language.ts'
import { go } from '../shell/routes.ts'
import { Icon } from '../ui/icon.tsx'

export function AddButton({ kind, isPrimary }: { kind: Role; isPrimary?: boolean }): JSX.Element {
  return (
    <button type="button" class={isPrimary ? 'primary' : 'quiet'} onClick={() => go(`#/add-${kind}`)}>
      <Icon name="plus" />
      {t.pairing.add[kind]}
    </button>
  )
}
