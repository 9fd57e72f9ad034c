import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import { isAndroid } from '../device/platform.ts'
import { install, installOffer, isStorageProtected, protectStorage } from '../device/storage.ts'
import { useSession } from '../store/session.ts'
import { Section } from '../ui/controls.tsx'
import { Tile } from '../ui/tile.tsx'
import { t } from './words.ts'

/** Whether the browser has agreed to keep this device's keys, and the ways to make it agree. */
export function StorageSettings(): JSX.Element | null {
  const [wasRefused, setRefused] = useState(false)
  if (isStorageProtected.value === undefined) return null
  const [title, text] = isStorageProtected.value ? t.storage.safe : t.storage.atRisk
  return (
    <Section title={t.storage.title}>
      <div class="row" role="status">
        <p>
          {title}
          <small>{wasRefused && !isStorageProtected.value ? t.storage.refused : text}</small>
        </p>
      </div>
      {!isStorageProtected.value && (
        <button type="button" class="quiet" onClick={() => protectStorage().then(() => setRefused(true))}>
          {t.storage.ask}
        </button>
      )}
      {installOffer.value && (
        <button type="button" class="quiet" onClick={install}>
          {t.storage.install}
        </button>
      )}
    </Section>
  )
}

/** Android does erase sites' data when space runs short, so there the offer is made on Home, after that of notifications. */
export function StoragePrompt(): JSX.Element | null {
  const { choices } = useSession()
  const { notifications, declinesInstall } = choices.settings.value
  const isDue = isAndroid() && isStorageProtected.value === false && notifications !== undefined
  if (!isDue || declinesInstall || !installOffer.value) return null
  return (
    <Tile icon="key" words={t.storage.atRisk}>
      <button type="button" class="primary" onClick={install}>
        {t.storage.install}
      </button>
      <button type="button" class="quiet" onClick={() => choices.changeSettings({ declinesInstall: true })}>
        {t.storage.notNow}
      </button>
    </Tile>
  )
}
