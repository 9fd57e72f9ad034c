import { availableParallelism } from 'node:os'
import { defaultExclude, defineConfig } from 'vitest/config'
import { SlowFirst } from './test/rigs/order.ts'

export default defineConfig({
  test: {
    include: ['{packages,apps,test}/**/*.test.ts'],
    // It builds an earlier release first, and so has a command of its own.
    exclude: [...defaultExclude, 'test/upgrade/**'],
    globalSetup: 'test/rigs/report-skipped.ts',
    // Tests spend much of their time waiting for other programs, so two workers more than the cores keep them busy.
    // The cap is for memory: a worker may hold a relay, a database and several browsers.
    maxWorkers: Math.min(availableParallelism() + 2, 6),
    sequence: { sequencer: SlowFirst },
    // Generous, because they only bound a failure: every test waits for a condition.
    testTimeout: 90_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 30_000, interval: 100 } },
  },
})
