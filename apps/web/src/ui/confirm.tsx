import type { ComponentChildren, JSX } from 'preact'
import { useState } from 'preact/hooks'
import { common } from '../language/words.ts'
import { Problem, useAction } from './action.tsx'
import type { IconName } from './icon.tsx'
import { IconButton } from './icon-button.tsx'

interface ConfirmProps {
  title: string
  /** The label of the button that does it. */
  verb: string
  /** It destroys nothing, and so is not drawn in red. */
  isSafe?: boolean
  work(): Promise<unknown>
  onClose(): void
  children: ComponentChildren
}

/** Asks before something that cannot be undone. */
function Confirm({ title, verb, isSafe, work, onClose, children }: ConfirmProps): JSX.Element {
  const action = useAction()
  const open = (dialog: HTMLDialogElement | null): void => {
    if (dialog && !dialog.open) queueMicrotask(() => dialog.isConnected && dialog.showModal())
  }
  return (
    <dialog ref={open} onClose={onClose} aria-label={title}>
      <form class="stack" onSubmit={action.submit(() => work().then(onClose))}>
        <h2>{title}</h2>
        {children}
        <Problem of={action.failure} />
        <div class="pair">
          <button type="button" onClick={onClose}>
            {common.cancel}
          </button>
          <button type="submit" class={isSafe ? 'primary' : 'destructive'} disabled={action.isBusy}>
            {verb}
          </button>
        </div>
      </form>
    </dialog>
  )
}

/** A button that opens a `Confirm`. With `icon`, its label is only for assistive technology. */
export function ConfirmButton(props: Omit<ConfirmProps, 'onClose'> & { label: string; icon?: IconName }): JSX.Element {
  const [isOpen, setOpen] = useState(false)
  const { label, icon } = props
  return (
    <>
      {icon ? (
        <IconButton icon={icon} label={label} onClick={() => setOpen(true)} />
      ) : (
        <button type="button" class={props.isSafe ? 'quiet' : 'quiet risky'} onClick={() => setOpen(true)}>
          {label}
        </button>
      )}
      {isOpen && <Confirm {...props} onClose={() => setOpen(false)} />}
    </>
  )
}
