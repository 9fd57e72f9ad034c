import type { Preferences } from '#protocol'
import { MINUTE } from '#protocol'

const DAY_MINUTES = 24 * 60
/** No change to or from summer time is larger. */
const LARGEST_SHIFT_MINUTES = 120

/** Throws a RangeError for a time zone that does not exist. */
export function minuteOfDay(time: number, timeZone: string): number {
  const text = new Date(time).toLocaleTimeString('en-GB', { timeZone, hourCycle: 'h23' })
  const [hour = 0, minute = 0] = text.split(':').map(Number)
  return hour * 60 + minute
}

const minutesFrom = (start: number, end: number): number => (end - start + DAY_MINUTES) % DAY_MINUTES

/**
 * Returns undefined if the device may ring now. Otherwise it returns when to check again, which is no later than the
 * end of the snooze or quiet hours.
 */
export function quietUntil({ snoozeUntil, quietHours, timeZone }: Preferences, now: number): number | undefined {
  if (snoozeUntil && snoozeUntil > now) return snoozeUntil
  if (!quietHours) return undefined
  const { from, to } = quietHours
  const minute = minuteOfDay(now, timeZone)
  if (minutesFrom(from, minute) >= minutesFrom(from, to)) return undefined

  const thisMinute = now - (now % MINUTE)
  const end = thisMinute + minutesFrom(minute, to) * MINUTE
  // On the night when the clocks go forward, the morning comes that much sooner.
  const overshoot = minutesFrom(to, minuteOfDay(end, timeZone))
  return overshoot > LARGEST_SHIFT_MINUTES ? end : Math.max(end - overshoot * MINUTE, thisMinute + MINUTE)
}
