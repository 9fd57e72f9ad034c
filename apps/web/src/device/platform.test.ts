import { afterEach, expect, test, vi } from 'vitest'
import { mustInstallFirst, offersAllow } from './platform.ts'

const iPad = { userAgent: 'Mozilla/5.0 (Macintosh; Intel Mac OS X)', maxTouchPoints: 5 }

afterEach(() => vi.unstubAllGlobals())

test.each([
  [{ userAgent: 'Mozilla/5.0 (Linux; Android 15)' }, false],
  [iPad, false],
  [{ ...iPad, maxTouchPoints: 0 }, true],
])('on %j, Allow on notifications starts as %j and follows the setting', (browser, usual) => {
  vi.stubGlobal('navigator', browser)
  expect(offersAllow({})).toBe(usual)
  expect(offersAllow({ allowOnNotifications: !usual })).toBe(!usual)
  expect(offersAllow({ allowOnNotifications: true, hideDetails: true })).toBe(false)
})

test('an iPad must install the app first, and only once', () => {
  vi.stubGlobal('navigator', iPad)
  expect(mustInstallFirst()).toBe(true)
  vi.stubGlobal('navigator', { ...iPad, standalone: true })
  expect(mustInstallFirst()).toBe(false)
})
