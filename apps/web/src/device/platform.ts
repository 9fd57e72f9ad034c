import type { Settings } from './database.ts'

/** An iPad calls itself a Mac, and only its touch screen gives it away. */
export function isIos(): boolean {
  const { userAgent, maxTouchPoints } = navigator
  return /iPhone|iPad|iPod/.test(userAgent) || (userAgent.includes('Macintosh') && maxTouchPoints > 1)
}

export const isAndroid = (): boolean => navigator.userAgent.includes('Android')

/** On iOS only a Home Screen app gets pushes, and it does not share the browser's storage. */
export function mustInstallFirst(): boolean {
  return isIos() && !(navigator as { standalone?: boolean }).standalone
}

export function suggestedName(): string {
  if (isIos()) return navigator.userAgent.includes('iPhone') ? 'iPhone' : 'iPad'
  const system = /Android|Windows|Mac|CrOS/.exec(navigator.userAgent)?.[0] ?? 'Linux'
  return system === 'CrOS' ? 'Chromebook' : system
}

export function offersAllow({ allowOnNotifications, hideDetails }: Settings): boolean {
  const isPhone = isIos() || /Android|Mobile/.test(navigator.userAgent)
  return !hideDetails && (allowOnNotifications ?? !isPhone)
}
