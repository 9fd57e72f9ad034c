import { expect, test } from 'vitest'
import { isQuickToParse } from './markdown-cost.ts'

test('a long plan is parsed, and a paragraph of thousands of unmatched marks is not', () => {
  expect(isQuickToParse('- **Step** with `some_name` in _it_\n'.repeat(3000))).toBe(true)
  expect(isQuickToParse('_a*'.repeat(5000))).toBe(false)
})
