import { onPress } from './press.ts'
import { onPush, onSubscriptionChange } from './push.ts'
import { dropOldShells, fromShell, precache, type Shell } from './shell.ts'

declare const self: ServiceWorkerGlobalScope
/** Filled in by the build. */
declare const SHELL: Shell

const shell = SHELL
const { registration } = self

self.addEventListener('install', (event) =>
  event.waitUntil(precache(shell, registration.scope).then(() => self.skipWaiting())),
)
self.addEventListener('activate', (event) => event.waitUntil(dropOldShells(shell).then(() => self.clients.claim())))
self.addEventListener('fetch', (event) => {
  const { request } = event
  // A request that the worker passes over goes back to its page to be sent, and a page that has closed sends nothing.
  const response = request.keepalive ? fetch(request) : fromShell(shell, registration.scope, request)
  if (response) event.respondWith(response)
})
self.addEventListener('push', (event) => event.waitUntil(onPush(self, event)))
self.addEventListener('notificationclick', (event) => event.waitUntil(onPress(self, event)))
self.addEventListener('pushsubscriptionchange', (event) => event.waitUntil(onSubscriptionChange(self)))
