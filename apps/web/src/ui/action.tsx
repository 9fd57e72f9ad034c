import type { JSX } from 'preact'
import { useRef, useState } from 'preact/hooks'
import { explain } from '../language/language.ts'
import { Icon } from './icon.tsx'

export interface Action {
  isBusy: boolean
  failure: unknown
  /** Ignored while earlier work is under way, so a double tap does it once. */
  run(work: () => Promise<unknown>): Promise<void>
  /** A form's submit handler. */
  submit(work: () => Promise<unknown>): (event: Event) => void
}

/** Work that the user starts, and that can fail. */
export function useAction(): Action {
  const [state, setState] = useState<{ isBusy: boolean; failure: unknown }>({ isBusy: false, failure: undefined })
  const isRunning = useRef(false)
  async function run(work: () => Promise<unknown>): Promise<void> {
    if (isRunning.current) return
    isRunning.current = true
    setState({ isBusy: true, failure: undefined })
    const failure = await work().then(
      () => undefined,
      (error) => error,
    )
    isRunning.current = false
    setState({ isBusy: false, failure })
  }
  const submit: Action['submit'] = (work) => (event) => {
    event.preventDefault()
    void run(work)
  }
  return { ...state, run, submit }
}

export function Problem({ of, lead }: { of: unknown; lead?: string | undefined }): JSX.Element | null {
  if (!of) return null
  return (
    <p class="note danger" role="alert">
      <Icon name="warning" />
      <span>
        {lead && <strong>{lead} </strong>}
        {explain(of)}
      </span>
    </p>
  )
}
