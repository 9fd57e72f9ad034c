import { DAY, HOUR, MINUTE } from '#protocol'
import { language } from './language.ts'
import { common } from './words.ts'

/** A length of time in its largest whole unit, or nothing if it is under a minute. */
export function roughly(ms: number): string | undefined {
  if (ms < MINUTE) return undefined
  if (ms < HOUR) return common.time.minutes(Math.floor(ms / MINUTE))
  return ms < DAY ? common.time.hours(Math.floor(ms / HOUR)) : common.time.days(Math.floor(ms / DAY))
}

export function ago(time: number, now: number): string {
  const span = roughly(now - time)
  return span ? common.time.ago(span) : common.time.now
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

/** The date, with the year unless it is this one. */
export function day(time: number): string {
  const date = new Date(time)
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : 'numeric'
  return date.toLocaleDateString(language, { year, month: 'short', day: 'numeric' })
}
