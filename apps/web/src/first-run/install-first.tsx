import type { JSX } from 'preact'
import { Copyable } from '../ui/copyable.tsx'
import { Splash } from '../ui/splash.tsx'
import { t } from './words.ts'

/** Makes no keys and spends nothing: the Home Screen app would not be able to see them. */
export function InstallFirst({ invite }: { invite: string }): JSX.Element {
  const { install } = t.firstRun
  return (
    <Splash title={install.title} text={install.text}>
      <ol class="steps">
        {invite && (
          <li>
            {install.copy}
            <Copyable text={invite} />
          </li>
        )}
        <li>{install.add}</li>
        <li>{invite ? install.paste : install.open}</li>
      </ol>
    </Splash>
  )
}
