import { expect, test } from 'vitest'
import { DAY } from '#protocol'
import { isSilent } from './facts.ts'

test('a machine is silent a week after its last call, and not because the relay has no record of one', () => {
  const silent = (seenAt) => isSilent({ role: 'machine' }, { addedAt: 0, seenAt }, 30 * DAY)
  expect([20 * DAY, 29 * DAY, undefined].map(silent)).toEqual([true, false, false])
})
