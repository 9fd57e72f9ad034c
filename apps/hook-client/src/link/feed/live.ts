// What an agent reports live and its transcript lacks: the text that it is still writing, and its usage.
import { EventEmitter } from 'node:events'
import type { Usage } from '#protocol'

/** An adapter sets `streaming` and `usage`. Both are cheap to set at any rate, whether anyone watches or not. */
export class Live extends EventEmitter<{ change: []; watched: [isWatched: boolean] }> {
  #streaming = ''
  #usage: Usage = {}
  #watchers = 0

  /** The event `watched` tells when this changes, so that an adapter streams only while it is of use. */
  get isWatched(): boolean {
    return this.#watchers > 0
  }

  get streaming(): string {
    return this.#streaming
  }

  get usage(): Usage {
    return this.#usage
  }

  /** All of the text that the main agent is writing now, and an empty one when that text is complete or given up. */
  setStreaming(text: string): void {
    this.#streaming = text
    this.emit('change')
  }

  /** Sets the parts that are given. They override what the transcript says. */
  setUsage(usage: Usage): void {
    this.#usage = mergeUsage(this.#usage, usage)
    this.emit('change')
  }

  /** Counts a watcher until the signal ends it. */
  addWatcher(signal: AbortSignal): void {
    if (this.#watchers++ === 0) this.emit('watched', true)
    signal.addEventListener('abort', () => {
      if (--this.#watchers === 0) this.emit('watched', false)
    })
  }
}

export function mergeUsage(older: Usage, newer: Usage = {}): Usage {
  return { ...older, ...Object.fromEntries(Object.entries(newer).filter(([, value]) => value !== undefined)) }
}
