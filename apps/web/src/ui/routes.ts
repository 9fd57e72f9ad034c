import { type ReadonlySignal, signal } from '@preact/signals'

const screens = [
  'inbox',
  'event',
  'conversation',
  'search',
  'members',
  'add-machine',
  'add-device',
  'settings',
  'push',
] as const

export interface Route {
  screen: (typeof screens)[number]
  id: string
}

/** Anything that is not a route, such as a spent invite, leads to the inbox. */
function parseRoute(hash: string): Route {
  const [, name, id = ''] = hash.split('/')
  return { screen: screens.find((screen) => screen === name) ?? 'inbox', id }
}

export function watchRoute(): ReadonlySignal<Route> {
  const route = signal(parseRoute(location.hash))
  addEventListener('hashchange', () => {
    route.value = parseRoute(location.hash)
  })
  return route
}

export function go(hash: string): void {
  location.hash = hash
}

/** The invite in a link, or the text itself if it is no link. */
export const inviteIn = (text: string): string => text.split('#invite=').at(-1) ?? ''

export const linkedInvite = (): string => (location.hash.startsWith('#invite=') ? inviteIn(location.hash) : '')
