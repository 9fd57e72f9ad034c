import { describe, expect, test } from 'vitest'
import { missing } from '../rigs/programs.ts'
import { audit } from './ledger.ts'
import { runFaults } from './run.ts'
import { setups } from './stage.ts'

const none = { lost: [], doubled: [], undecided: [], wrong: [], repeated: [], stale: [], unpushed: [] }

// Together, because each spends most of its time waiting for the claims of a killed relay to run out.
test.concurrent.for(setups)(
  'under every fault on %s, no event is lost, no decision is wrong or repeated, and every push has an outcome',
  { timeout: 400_000 },
  async (setup, { expect, skip }) => {
    skip(setup !== 'embedded' && missing('postgres', 'initdb'))
    const { breaches, failures, pushes } = await runFaults(setup, 1, 60)
    expect({ ...breaches, failures }).toEqual({ ...none, failures: [] })
    expect(pushes).toHaveProperty('accepted')
    expect(pushes).not.toHaveProperty('pending')
  },
)

describe('the audit', () => {
  const label = 'request-1'
  const stored = { id: 'e', label, state: 'delivered' }
  const told = { label, told: 'allow' }
  const delivery = { id: 'p', event: 'e', kind: 'event', outcome: 'accepted' }
  const taps = ['allow', 'deny'].map((decision) => ({ label, decision, confirmed: decision === 'allow' }))
  const jobs = [{ label, kind: 'request' }]
  const clean = { jobs, reports: [told], taps, history: [stored], deliveries: [delivery], devices: 1, pushed: ['p'] }

  test.each([
    ['lost', { history: [] }],
    ['doubled', { history: [stored, stored], deliveries: [delivery, delivery] }],
    ['undecided', { reports: [] }],
    ['wrong', { reports: [{ label, told: 'deny' }] }],
    ['wrong', { taps: [] }],
    ['repeated', { reports: [told, told] }],
    ['stale', { history: [{ ...stored, state: 'answered' }] }],
    ['unpushed', { deliveries: [] }],
    ['unpushed', { pushed: [] }],
    ['unpushed', { deliveries: [{ ...delivery, outcome: 'pending' }] }],
  ])('finds what is %s', (breach, change) => {
    expect(audit({ ...clean, ...change })).toEqual({ ...none, [breach]: [label] })
  })
})
