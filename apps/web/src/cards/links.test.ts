import { expect, test } from 'vitest'
import { safeHref, splitLinks } from './links.ts'

test.each([
  'javascript:alert(1)',
  ' java\tscript:alert(1)',
  'data:text/html,x',
  '#/settings',
  '//example.com',
  'file:///x',
])('%j is no link', (href) => {
  expect(safeHref(href)).toBeUndefined()
})

test('an address in a sentence ends before the punctuation', () => {
  expect(splitLinks('See (https://example.com/pull/1). 次')).toEqual(['See (', 'https://example.com/pull/1', '). 次'])
})
