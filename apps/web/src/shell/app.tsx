import type { ReadonlySignal } from '@preact/signals'
import type { JSX } from 'preact'
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks'
import { ConversationList } from '../inbox/conversation-list.tsx'
import { EventScreen } from '../inbox/event-screen.tsx'
import { isTrouble } from '../inbox/feed.ts'
import { InboxScreen } from '../inbox/inbox-screen.tsx'
import { explain, t } from '../language/language.ts'
import { Icon, type IconName } from '../ui/icon.tsx'
import { lazy } from '../ui/lazy.tsx'
import { onShortcut } from './keyboard.ts'
import type { Route } from './routes.ts'
import { useSession } from './session.ts'
import { useWide } from './wide.ts'

const OtherScreen = lazy(async () => (await import('./other-screens.tsx')).OtherScreen)
const TroubleNotice = lazy(async () => (await import('./trouble.tsx')).TroubleNotice)

const twoPanes: Route['screen'][] = ['event', 'conversation', 'search']

export function App({ isUpdated }: { isUpdated: ReadonlySignal<boolean> }): JSX.Element {
  const { route, feed } = useSession()
  const { screen, id } = route.value
  const failure = feed.failure.value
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
        <a class="brand" href="#/" aria-label={`nodbell ${t.inbox.title}`}>
          <img src="icon.svg" alt="" width="28" height="28" />
          <span>nodbell</span>
        </a>
        <span role="status" class="link">
          {feed.link.value === 'offline' && !isTrouble(failure) && (
            <span class="pill" title={explain(failure)}>
              {t.inbox.offline}
            </span>
          )}
        </span>
        {isUpdated.value && (
          <button type="button" class="pill" onClick={() => location.reload()}>
            {t.update}
          </button>
        )}
        {link('search', 'search', t.search.title)}
        {link('members', 'members', t.members.title)}
        {link('settings', 'settings', t.settings.title)}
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
