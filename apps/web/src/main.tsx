import './styles/first-load.css'
import { type JSX, render } from 'preact'
import { openDatabase, read, write } from './device/database.ts'
import { openDevice, relayAt } from './device/device.ts'
import { readKeys } from './device/keys.ts'
import { watchStorage } from './device/storage.ts'
import { followAccount } from './device/tabs.ts'
import { loadCards } from './inbox/with-cards.tsx'
import { explain, language, loadLanguage } from './language/language.ts'
import { common } from './language/words.ts'
import { App } from './shell/app.tsx'
import { watchUpdates } from './shell/updates.ts'
import { t } from './shell/words.ts'
import { SessionContext, startSession } from './store/session.ts'
import { Splash } from './ui/splash.tsx'

const isUpdated = watchUpdates()
// Where a notification lands, the cards are fetched while the database opens.
const landing = location.hash.startsWith('#/event/') && loadCards()

async function firstScreen(): Promise<JSX.Element> {
  if (!isSecureContext) {
    await loadLanguage()
    return <Splash title={t.start.insecure} text={t.start.insecureText} />
  }
  watchStorage()
  const database = await openDatabase(() => location.reload())
  const named = document.querySelector<HTMLMetaElement>('meta[name="nodbell-relay"]')?.content
  const relay = relayAt(new URL(named || location.origin).origin)

  const [, device] = await Promise.all([
    read(database, 'settings').then((settings) => loadLanguage(settings?.language)),
    openDevice(database, relay, () => readKeys(database)),
  ])
  followAccount(database, device?.self.id)
  if (!device) {
    const { FirstRun } = await import('./first-run/first-run.tsx')
    return <FirstRun database={database} relay={relay} onJoined={start} />
  }
  const session = await startSession(device)
  await (landing || (session.store.waiting.value.length > 0 && loadCards()))
  void write(database, 'relay', relay.origin)
  return (
    <SessionContext.Provider value={session}>
      <App isUpdated={isUpdated} />
    </SessionContext.Provider>
  )
}

async function start(): Promise<void> {
  const screen = await firstScreen().catch((error) => (
    <Splash title={t.start.cannotStart} text={explain(error)}>
      <button type="button" class="primary" onClick={() => location.reload()}>
        {common.retry}
      </button>
    </Splash>
  ))
  document.documentElement.lang = language
  render(screen, document.body)
}

void start()
