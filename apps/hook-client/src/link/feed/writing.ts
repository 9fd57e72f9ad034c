// The agent's text arrives twice: streamed from the adapter, and complete from the transcript. Either may come first.
import { SECOND } from '#protocol'
import { steadyNow } from '../clock.ts'

export interface Writing {
  /** What a watcher should see now, so that the text neither shows twice nor vanishes for a moment. */
  text(): string
  /** Takes the text that the adapter has streamed so far. */
  stream(text: string): void
  /** Takes a text that has become an entry. */
  store(text: string): void
}

/** How long one of the two may be behind the other. */
const LAG_MS = SECOND

/** `onLapse` is called when streamed text is dropped because it never appeared in the transcript. */
export function followWriting(onLapse: () => void): Writing {
  let [shown, streamed] = ['', '']
  let stored = { text: '', at: -Infinity }
  let lapse: NodeJS.Timeout | undefined
  const isStored = (text: string): boolean => steadyNow() - stored.at < LAG_MS && stored.text.startsWith(text.trim())
  return {
    text: () => shown,
    stream(text) {
      if (text === streamed) return
      streamed = text
      clearTimeout(lapse)
      if (text) shown = isStored(text) ? '' : text
      else if (shown) {
        lapse = setTimeout(() => {
          shown = ''
          onLapse()
        }, LAG_MS)
      }
    },
    store(text) {
      stored = { text: text.trim(), at: steadyNow() }
      if (isStored(shown) || !streamed) shown = ''
    },
  }
}
