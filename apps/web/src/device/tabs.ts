// The tabs of a browser share one stored account. None may go on as a member that is no longer the stored one.
import { type Database, read } from './database.ts'

let channel: BroadcastChannel | undefined

/** One for the page, since a channel hears every other one but not itself. */
function open(): BroadcastChannel {
  channel ??= new BroadcastChannel('nodbell account')
  return channel
}

let following: AbortController | undefined

/** Tells the other tabs that this one has joined an account, or erased it. */
export function announceAccount(): void {
  open().postMessage(null)
}

/** Reloads the page once the stored member is another than this one. A suspended tab checks when it is back. */
export function followAccount(database: Database, member: string | undefined): void {
  async function check(): Promise<void> {
    if ((await read(database, 'self'))?.id !== member) location.reload()
  }
  following?.abort()
  following = new AbortController()
  open().addEventListener('message', check, following)
  document.addEventListener('visibilitychange', () => document.hidden || check(), following)
}
