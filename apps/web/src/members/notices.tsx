import type { JSX } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { devicesOf, MINUTE } from '#protocol'
import { read, write } from '../device/database.ts'
import type { MemberFacts } from '../pairing/newcomers.ts'
import { useSession } from '../store/session.ts'
import { Tile } from '../ui/tile.tsx'
import { useMemberFacts } from './facts.ts'
import { BackupReview } from './restore.tsx'
import { StoragePrompt } from './storage.tsx'
import { t } from './words.ts'

const ASK_EVERY_MS = 5 * MINUTE

/** What Home has to say about members. Most of the time that is nothing. */
export function MemberNotices(): JSX.Element {
  const { store, now } = useSession()
  const facts = useMemberFacts(Math.floor(now.value / ASK_EVERY_MS))
  const outdated = facts?.members.filter((member) => member.outdated).map(({ id }) => store.nameOf(id)) ?? []
  return (
    <>
      {facts && <AfterBackup {...facts} />}
      {outdated.length > 0 && (
        <Tile icon="warning" words={[t.members.outdatedTitle(outdated.join(', ')), t.members.outdated]} />
      )}
      <StoragePrompt />
    </>
  )
}

/** Asks once for each restore, on each device that was a member before it and is not the only one. */
function AfterBackup({ restoredAt = 0, members }: MemberFacts): JSX.Element | null {
  const { device, store } = useSession()
  const [reviewed, setReviewed] = useState<number>()
  useEffect(() => void read(device.database, 'reviewedRestore').then((at = 0) => setReviewed(at)), [])
  const joinedAt = members.find(({ id }) => id === device.self.id)?.addedAt ?? Infinity
  const isDue = reviewed !== undefined && reviewed !== restoredAt && joinedAt < restoredAt
  if (!isDue || devicesOf(store.roster.value).length === 1) return null
  const onDone = (): Promise<void> =>
    write(device.database, 'reviewedRestore', restoredAt).then(() => setReviewed(restoredAt))
  return <BackupReview at={restoredAt} onDone={onDone} />
}
