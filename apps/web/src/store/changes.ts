// Tabs and the service worker share one database. This is how each hears that another has written to it.

let channel: BroadcastChannel | undefined

function open(): BroadcastChannel {
  channel ??= new BroadcastChannel('nodbell changes')
  return channel
}

export function announceChange(): void {
  open().postMessage(null)
}

/** Also calls the listener when the page comes to the front, since a suspended page hears nothing. */
export function onChangeElsewhere(listener: () => void): void {
  open().addEventListener('message', listener)
  document.addEventListener('visibilitychange', () => document.hidden || listener())
}
