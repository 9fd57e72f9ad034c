import type { ReadonlySignal } from '@preact/signals'
import type { JSX } from 'preact'
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks'
import { hasCode } from '#protocol'
import { FollowUps } from '../cards/follow-up-slot.ts'
import { ConversationList } from '../inbox/conversation-list.tsx'
import { Home } from '../inbox/home.tsx'
import { EventScreen } from '../inbox/with-cards.tsx'
import { explain } from '../language/language.ts'
import { common } from '../language/words.ts'
import { conversationKey } from '../store/conversations.ts'
import { useSession } from '../store/session.ts'
import { isCutOff, isTrouble } from '../store/sync.ts'
import { Icon, type IconName } from '../ui/icon.tsx'
import { lazy } from '../ui/lazy.tsx'
import { go, type Route } from '../ui/routes.ts'
import { Tile } from '../ui/tile.tsx'
import { onShortcut } from './keyboard.ts'
import { restoreScroll } from './scroll.ts'
import { useWide } from './wide.ts'
import { t } from './words.ts'

const OtherScreen = lazy(async () => (await import('./other-screens.tsx')).OtherScreen)
const LiveFollowUps = lazy(async () => (await import('../live/follow-ups.tsx')).FollowUps)
const TroubleNotice = lazy(async () => (await import('./trouble.tsx')).TroubleNotice)

const twoPanes: Route['screen'][] = ['event', 'conversation', 'changes', 'new', 'messages', 'search']

export function App({ isUpdated }: { isUpdated: ReadonlySignal<boolean> }): JSX.Element {
  const { route, sync } = useSession()
  const { screen, id, event } = route.value
  const key = [screen, id, event].join()
  const failure = sync.failure.value
  const isWide = useWide()
  // A device that is no longer a member shows no card, since none of their buttons would work.
  const isOther = screen !== 'home' && screen !== 'event' && !(isCutOff(failure) && twoPanes.includes(screen))
  const main = useRef<HTMLElement>(null)
  useEffect(() => {
    addEventListener('keydown', onShortcut)
    return () => removeEventListener('keydown', onShortcut)
  }, [])
  useLayoutEffect(() => {
    main.current?.focus({ preventScroll: true })
    // A conversation keeps its own place, since it grows at both ends.
    return screen === 'conversation' ? undefined : restoreScroll()
  }, [key])

  const link = (to: Route['screen'], icon: IconName, label: string): JSX.Element => (
    <a
      class="round"
      href={`#/${to}`}
      aria-label={label}
      title={label}
      aria-current={screen === to ? 'page' : undefined}
    >
      <Icon name={icon} />
    </a>
  )
  return (
    <div class="app" data-screen={screen}>
      <header class="bar">
        <a class="brand" href="#/" aria-label={`nodbell ${common.screens.home}`}>
          <img src="icon.svg" alt="" width="28" height="28" />
          <span>nodbell</span>
        </a>
        <span role="status" class="link">
          {sync.state.value === 'offline' && !isTrouble(failure) && (
            <span class="pill" title={explain(failure)}>
              {t.offline}
            </span>
          )}
        </span>
        {screen !== 'home' && screen !== 'event' && !isCutOff(failure) && <WaitingElsewhere />}
        {isUpdated.value && (
          <button type="button" class="pill" onClick={() => location.reload()}>
            {common.update}
          </button>
        )}
        {link('search', 'search', common.screens.search)}
        {link('members', 'members', common.screens.members)}
        {link('settings', 'settings', common.screens.settings)}
      </header>
      <div class="panes">
        <main ref={main} tabIndex={-1} class="stack">
          {isTrouble(failure) && <TroubleNotice trouble={failure} />}
          {hasCode(failure, 'not_a_relay') && <LoginNotice />}
          <FollowUps.Provider value={LiveFollowUps}>
            {screen === 'home' && !isTrouble(failure) && <Home isWide={isWide} />}
            {screen === 'event' && !isCutOff(failure) && <EventScreen key={key} id={id} />}
            {isOther && <OtherScreen key={key} {...route.value} />}
          </FollowUps.Provider>
        </main>
        {(screen === 'home' || (isWide && twoPanes.includes(screen))) && <ConversationList />}
      </div>
    </div>
  )
}

/** Nothing rings while the app is in use, so every screen has to show that something else waits. */
function WaitingElsewhere(): JSX.Element | null {
  const { store, route } = useSession()
  const { length } = store.waiting.value.filter((event) => conversationKey(event) !== route.value.id)
  if (length === 0) return null
  return (
    <button type="button" class="pill" data-waiting onClick={() => go('#/')}>
      {t.waiting(length)}
    </button>
  )
}

/** The app opens from its offline copy, so a proxy's login page is never met unless it is asked for. */
function LoginNotice(): JSX.Element {
  return (
    <Tile icon="key" words={t.login}>
      <button type="button" class="primary" onClick={() => location.assign(`?login=${Date.now()}${location.hash}`)}>
        {t.logIn}
      </button>
    </Tile>
  )
}
