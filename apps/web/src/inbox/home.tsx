import type { JSX } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { common } from '../language/words.ts'
import { AddButton } from '../pairing/add-button.tsx'
import { NotificationsPrompt } from '../push/notifications-prompt.tsx'
import { FirstSilence } from '../push/silence.tsx'
import { useSession } from '../store/session.ts'
import { lazy } from '../ui/lazy.tsx'
import { Tile } from '../ui/tile.tsx'
import { Queue } from './with-cards.tsx'
import { t } from './words.ts'

const JustAdded = lazy(async () => (await import('../members/just-added.tsx')).JustAdded)
const MemberNotices = lazy(async () => (await import('../members/notices.tsx')).MemberNotices)

/** With more conversations than this, a phone has no room to spare for saying that all is clear. */
const FEW_CONVERSATIONS = 5

/** Who needs the user, and what is running. The list of conversations follows it, or stands beside it. */
export function Home({ isWide }: { isWide: boolean }): JSX.Element {
  const { store } = useSession()
  const isSetUp = store.hasMachine.value
  // What there is to say about other members is fetched after the first frame, which it would otherwise hold up.
  const [isDrawn, setDrawn] = useState(false)
  useEffect(() => setDrawn(true), [])
  const mentionsMembers = isDrawn && store.roster.value.members.length > 1
  const hasRoom = isWide || store.conversations.value.filter(({ isScript }) => !isScript).length <= FEW_CONVERSATIONS
  return (
    <div class="stack home">
      <h1 class="spoken">{common.screens.home}</h1>
      {isSetUp && <Tally />}
      {mentionsMembers && <JustAdded />}
      <Queue otherwise={isSetUp && hasRoom && <Calm />} />
      <FirstSilence />
      <NotificationsPrompt isOptional />
      {mentionsMembers && <MemberNotices />}
      {!isSetUp && (
        <Tile icon="machine" words={t.home.noMachine}>
          <AddButton kind="machine" isPrimary />
        </Tile>
      )}
    </div>
  )
}

function Tally(): JSX.Element {
  const { store, sync } = useSession()
  const conversations = store.conversations.value
  const waitsInTerminal = conversations.filter(({ state, waiting }) => state === 'needs_you' && !waiting)
  const countOf = (wanted: string): number | undefined =>
    store.isInTouch.value ? conversations.filter(({ state }) => state === wanted).length : undefined
  const counts = [
    ['needs_you', store.waiting.value.length + waitsInTerminal.length],
    ['working', countOf('working')],
    ['idle', countOf('idle')],
  ] as const
  return (
    <dl class="tally" aria-live="polite" aria-busy={sync.state.value !== 'live'}>
      {counts.map(([state, count]) => (
        <div key={state} data-count={state} data-state={count ? state : undefined}>
          <dt>{t.states[state]}</dt>
          <dd>{count ?? '–'}</dd>
        </div>
      ))}
    </dl>
  )
}

/** "All clear" is said only once the relay has answered. */
function Calm(): JSX.Element | null {
  const { sync, store } = useSession()
  const state = sync.state.value
  if (store.conversations.value[0]?.state === 'needs_you') return null
  return <Tile icon={state === 'live' ? 'check' : 'clock'} words={t.home.calm[state]} />
}
