import type { JSX } from 'preact'
import { useEffect, useRef, useState } from 'preact/hooks'
import { hasCode, pause } from '#protocol'
import { names } from '../cards/kind-words.ts'
import { Origin, When } from '../cards/origin.tsx'
import { lookUp } from '../language/language.ts'
import { common } from '../language/words.ts'
import { conversationKey } from '../store/conversations.ts'
import { loadBody } from '../store/records.ts'
import { type Found, search } from '../store/search.ts'
import { useSession } from '../store/session.ts'
import type { StoredEvent } from '../store/stored-event.ts'
import { Problem, useAction } from '../ui/action.tsx'
import { Page } from '../ui/page.tsx'
import { usePaged } from '../ui/paged.tsx'
import { useRemembered } from '../ui/routes.ts'
import { Gist } from './gist.tsx'
import { t } from './search-words.ts'

const TYPING_MS = 120

export function SearchScreen(): JSX.Element {
  const { device, store } = useSession()
  const [query, setQuery] = useRemembered('query', '')
  const [found, setFound] = useState<Found>()
  const download = useAction()
  const [results, more] = usePaged('results', found?.events ?? [], 50)
  const input = useRef<HTMLInputElement>(null)
  useEffect(() => {
    if (!query) input.current?.focus()
  }, [])
  // A change to the history waits for the search that is under way, or a busy account would never let one finish.
  const [finished, setFinished] = useState(-1)
  const [asOf, setAsOf] = useState(store.revision.value)
  useEffect(() => {
    if (finished === asOf) setAsOf(store.revision.value)
  }, [finished, store.revision.value])
  useEffect(() => {
    const typing = new AbortController()
    async function run(): Promise<void> {
      await pause(TYPING_MS, typing.signal)
      const now = query.trim() ? await search(device.database, store.nameOf, query, typing.signal) : undefined
      typing.signal.throwIfAborted()
      setFound(now)
      setFinished(asOf)
    }
    setFinished(-1)
    run().catch(() => {})
    return () => typing.abort()
  }, [query, asOf, download.isBusy])

  /** One that cannot be fetched does not keep the others from being searched. */
  async function downloadAll(events: StoredEvent[]): Promise<void> {
    let failure: unknown
    for (const event of events) {
      await loadBody(device, event).catch((error) => {
        if (hasCode(error, 'unreachable')) throw error
        failure = error
      })
    }
    if (failure) throw failure
  }

  return (
    <Page title={common.screens.search}>
      <input
        ref={input}
        type="search"
        aria-label={common.screens.search}
        placeholder={t.search.placeholder}
        value={query}
        onInput={(event) => setQuery(event.currentTarget.value)}
      />
      <small class="inset" role="status">
        {found ? t.search.found(found.events.length) : t.search.hint}
      </small>
      {results.length > 0 && (
        <ul class="rows">
          {results.map((event) => (
            <Result key={event.id} event={event} />
          ))}
        </ul>
      )}
      {more}
      {found && found.partial.length > 0 && (
        <div class="stack tight">
          <small class="inset">{t.search.partial(found.partial.length)}</small>
          <Problem of={download.failure} />
          <button
            type="button"
            disabled={download.isBusy}
            onClick={() => download.run(() => downloadAll(found.partial))}
          >
            {t.search.download}
          </button>
        </div>
      )}
    </Page>
  )
}

function Result({ event }: { event: StoredEvent }): JSX.Element {
  const { id, machine, preview } = event
  return (
    <li>
      <a class="item" href={`#/conversation/${conversationKey(event)}/${id}`}>
        <span class="summary">
          <Gist of={preview} />
        </span>
        <When of={event} />
        <small class="clipped">
          <Origin machine={machine} project={preview.context.project} /> · {lookUp(names.kinds, preview.kind)}
        </small>
      </a>
    </li>
  )
}
