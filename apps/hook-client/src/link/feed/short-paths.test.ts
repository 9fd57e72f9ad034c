import { expect, test } from 'vitest'
import { withShortPaths } from './short-paths.ts'

test('only paths inside the project lose its directory, in pages and as the transcript grows', async () => {
  const entries = ['/srv/shop/a.ts', '/srv/shop-old/a.ts', 'cat /srv/shop/a.ts'].map((summary) => ({
    kind: 'tool',
    summary,
  }))
  const page = async () => ({ entries })
  const follow = (onGrowth) => page(onGrowth({ entries }))
  const transcript = withShortPaths({ page, follow }, '/srv/shop')
  const parts = []
  parts.push(await transcript.follow((growth) => parts.push(growth)), await transcript.page('0'))
  expect(parts.map((part) => part.entries.map(({ summary }) => summary))).toEqual(
    Array(3).fill(['./a.ts', '/srv/shop-old/a.ts', 'cat /srv/shop/a.ts']),
  )
})
