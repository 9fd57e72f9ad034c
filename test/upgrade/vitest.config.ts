import { defineConfig } from 'vitest/config'
import usual from '../../vitest.config.ts'

export default defineConfig({
  test: {
    ...usual.test,
    include: ['test/upgrade/*.test.ts'],
    exclude: [],
    globalSetup: 'test/upgrade/release.ts',
    // Each step of the upgrade begins where the one before it ended.
    bail: 1,
  },
})
