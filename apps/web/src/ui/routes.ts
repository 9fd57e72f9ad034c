import { type ReadonlySignal, signal } from '@preact/signals'
import { useState } from 'preact/hooks'

const screens = [
  'home',
  'event',
  'conversation',
  'changes',
  'new',
  'messages',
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
  /** The event that a conversation opens at, such as a search hit. */
  event: string | undefined
}

/** How many of the app's own screens lie behind this one in the browser's history. */
let depth = 0
const route = signal(parseRoute(''))

/** Anything that is not a route, such as a spent invite, leads to Home. */
function parseRoute(hash: string): Route {
  const [, name, id = '', event] = hash.split('/')
  return { screen: screens.find((screen) => screen === name) ?? 'home', id, event }
}

/** Notes the depth in a history entry that is new, and forgets what an earlier entry at that depth remembered. */
function enter(depthIfNew: number): void {
  depth = history.state?.depth ?? depthIfNew
  if (history.state?.depth === undefined) {
    history.replaceState({ depth }, '')
    sessionStorage.removeItem(`screen ${depth}`)
  }
  route.value = parseRoute(location.hash)
}

export function watchRoute(): ReadonlySignal<Route> {
  history.scrollRestoration = 'manual'
  addEventListener('popstate', () => {
    remember('scroll', scrollY)
    // A link to the present screen replaces its entry, and adds none.
    const isSame = JSON.stringify(parseRoute(location.hash)) === JSON.stringify(route.value)
    enter(isSame ? depth : depth + 1)
  })
  // The visit that went by way of a proxy's login page has left its mark in the address.
  if (location.search) history.replaceState(history.state, '', location.pathname + location.hash)
  enter(0)
  return route
}

export function go(hash: string): void {
  location.hash = hash
}

/** Shows another screen in place of this one, which Back then does not return to. */
export function replace(hash: string): void {
  history.replaceState(null, '', hash)
  enter(depth)
}

/** Returns to the screen before this one, or goes to `otherwise` if the app was opened here. */
export function goBack(otherwise = '#/'): void {
  if (depth > 0) history.back()
  else replace(otherwise)
}

const memory = (): Record<string, unknown> => JSON.parse(sessionStorage.getItem(`screen ${depth}`) ?? '{}')

/** Keeps a value with the present history entry, for when Back returns to it. */
export function remember(name: string, value: unknown): void {
  sessionStorage.setItem(`screen ${depth}`, JSON.stringify({ ...memory(), [name]: value }))
}

export const remembered = <Value>(name: string): Value | undefined => memory()[name] as Value | undefined

/** As `useState`, for a value that Back brings back. */
export function useRemembered<Value>(name: string, initial: Value): [Value, (value: Value) => void] {
  const [value, setValue] = useState(() => remembered<Value>(name) ?? initial)
  function change(next: Value): void {
    remember(name, next)
    setValue(next)
  }
  return [value, change]
}

/** The invite in a link, or the text itself if it is no link. */
export const inviteIn = (text: string): string => text.split('#invite=').at(-1) ?? ''

export const linkedInvite = (): string => (location.hash.startsWith('#invite=') ? inviteIn(location.hash) : '')
