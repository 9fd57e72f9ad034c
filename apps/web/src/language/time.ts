import { language } from './language.ts'
import { common } from './words.ts'

const MINUTE = 60_000
const HOUR = 60 * MINUTE
const DAY = 24 * HOUR

export function ago(time: number, now: number): string {
  const passed = now - time
  if (passed < MINUTE) return common.time.now
  if (passed < HOUR) return common.time.ago(common.time.minutes(Math.floor(passed / MINUTE)))
  if (passed < DAY) return common.time.ago(common.time.hours(Math.floor(passed / HOUR)))
  return common.time.ago(common.time.days(Math.floor(passed / DAY)))
}

export function duration(ms: number): string {
  if (ms < 10_000) return common.time.seconds(Number((ms / 1000).toFixed(ms < 1000 ? 2 : 1)))
  const seconds = Math.round(ms / 1000)
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60]
  const parts = [hours && common.time.hours(hours), minutes && common.time.minutes(minutes)]
  return [...parts, !hours && seconds % 60 && common.time.seconds(seconds % 60)].filter(Boolean).join(common.time.gap)
}

/** The time of day, with the date unless it is today. */
export function moment(time: number): string {
  const date = new Date(time)
  const day = date.toDateString() === new Date().toDateString() ? {} : ({ month: 'short', day: 'numeric' } as const)
  return date.toLocaleString(language, { ...day, hour: 'numeric', minute: '2-digit' })
}
