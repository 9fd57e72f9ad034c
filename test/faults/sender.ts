// One machine's volume: the client's own code, run for many events in one process. It reads jobs and prints reports,
// one JSON value a line. When its input ends, it withdraws what still waits.
import { createInterface } from 'node:readline'
import { ask } from '../../apps/hook-client/src/events/ask.ts'
import { draftEvent } from '../../apps/hook-client/src/events/draft.ts'
import { sendNotice } from '../../apps/hook-client/src/events/notify.ts'
import { loadReach } from '../../apps/hook-client/src/events/reach.ts'
import { settle } from '../../apps/hook-client/src/events/settle.ts'
import { requireMachine } from '../../apps/hook-client/src/machine/machine.ts'
import { commandBody } from '../rigs/members.ts'
import { builtClient } from '../rigs/sandbox.ts'
import { describeDecision, type Report } from './ledger.ts'
import type { Job } from './plan.ts'

// The client starts itself again to post a receipt that could not go at once.
process.argv[1] = builtClient

const [reach, machine] = await Promise.all([loadReach(), requireMachine()])
const ended = new AbortController()
const report = (line: Report): void => console.log(JSON.stringify(line))

async function notice({ label }: Job): Promise<void> {
  const body = { subject: { kind: 'message', text: label } } as const
  const sent = await sendNotice(machine, draftEvent(reach, { conversation: label }, 'notice', 'normal', body))
  report({ label, queued: sent.status === 'queued' ? String(sent.cause) : undefined })
}

async function request({ label }: Job): Promise<void> {
  const draft = draftEvent(reach, { conversation: label }, 'request', 'high', commandBody(label))
  try {
    const reply = await ask(reach, draft, { onSent: () => report({ label }) }, ended.signal)
    report({ label, told: describeDecision(reply.decision) })
    await settle(machine, draft.id, reply.ending, true)
  } catch (error) {
    if (!ended.signal.aborted) throw error
    await settle(machine, draft.id, { state: 'withdrawn', reason: 'gone' }, true)
  }
}

console.log('ready')
for await (const line of createInterface({ input: process.stdin })) {
  const job: Job = JSON.parse(line)
  const work = job.kind === 'notice' ? notice(job) : request(job)
  work.catch((error) => report({ label: job.label, failed: String(error) }))
}
ended.abort()
