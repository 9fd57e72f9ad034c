import type { ReadonlySignal } from '@preact/signals'
import type { JSX } from 'preact'
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks'
import { ConversationList } from '../inbox/conversation-list.tsx'
import { EventScreen } from '../inbox/event-screen.tsx'
import { InboxScreen } from '../inbox/inbox-screen.tsx'
import { explain } from '../language/language.ts'
import { common } from '../language/words.ts'
import { useSession } from '../store/session.ts'
import { isTrouble } from '../store/sync.ts'
import { Icon, type IconName } from '../ui/icon.tsx'
import { lazy } from '../ui/lazy.tsx'
import type { Route } from '../ui/routes.ts'
import { onShortcut } from './keyboard.ts'
import { useWide } from './wide.ts'
import { t } from './words.ts'

const OtherScreen = lazy(async () => (await import('./other-screens.tsx')).OtherScreen)
const TroubleNotice = lazy(async () => (await import('./trouble.tsx')).TroubleNotice)

const twoPanes: Route['screen'][] = ['event', 'conversation', 'search']

export function App({ isUpdated }: { isUpdated: ReadonlySignal<boolean> }): JSX.Element {
  const { route, sync } = useSession()
  const { screen, id } = route.value
  const failure = sync.failure.value
  const isWide = useWide()
  const main = useRef<HTMLElement>(null)
  useEffect(() => {
    addEventListener('keydown', onShortcut)
    return () => removeEventListener('keydown', onShortcut)
  }, [])
  useLayoutEffect(() => {
    scrollTo(0, 0)
    main.current?.focus({ preventScroll: true })
  }, [screen, id])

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
        <a class="brand" href="#/" aria-label={`nodbell ${common.screens.inbox}`}>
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
          {screen === 'inbox' && !isTrouble(failure) && <InboxScreen />}
          {screen === 'event' && <EventScreen key={id} id={id} />}
          {screen !== 'inbox' && screen !== 'event' && <OtherScreen key={screen + id} screen={screen} id={id} />}
        </main>
        {(screen === 'inbox' || (isWide && twoPanes.includes(screen))) && <ConversationList />}
      </div>
    </div>
  )
}
