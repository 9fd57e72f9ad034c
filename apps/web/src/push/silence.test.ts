import { expect, test } from 'vitest'
import { quietHoursEnd } from './silence.tsx'

const at = (day, hour, minute = 0) => new Date(2030, 5, day, hour, minute).getTime()

test.each([
  [[22, 7], at(1, 23), at(2, 7)],
  [[22, 7], at(2, 6, 59), at(2, 7)],
  [[22, 7], at(2, 7), undefined],
  [[22, 7], at(1, 21, 59), undefined],
  [[12, 13], at(1, 12), at(1, 13)],
  [[9, 9], at(1, 9), undefined],
])('quiet hours %j, at %d, end at %d', ([from, to], now, end) => {
  expect(quietHoursEnd({ from: from * 60, to: to * 60 }, now)).toBe(end)
})
