import { type ReadonlySignal, signal } from '@preact/signals'

/**
 * Installs the service worker, and looks for a newer one whenever the app comes to the front. The signal turns true when
 * one has taken over. The page then reloads once it is out of sight, unless a pairing is under way.
 */
export function watchUpdates(): ReadonlySignal<boolean> {
  const isReady = signal(false)
  const workers = navigator.serviceWorker
  if (!workers) return isReady
  let hasWorker = !!workers.controller
  workers.addEventListener('controllerchange', () => {
    isReady.value = hasWorker
    hasWorker = true
  })
  // Offline, these fail and the installed version stays.
  const check = (): void =>
    void workers
      .register('sw.js')
      .then((worker) => worker.update())
      .catch(() => {})
  document.addEventListener('visibilitychange', () => {
    if (!document.hidden) check()
    else if (isReady.value && !document.querySelector('[data-pairing]')) location.reload()
  })
  check()
  return isReady
}
