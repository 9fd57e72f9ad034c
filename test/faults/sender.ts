// One machine's volume: the client's own code, run for many events in one process. It reads jobs and prints reports,
// one JSON value a line. When its input ends, it withdraws what still waits.
import { createInterface } from 'node:readline'
import { draftEvent } from '../../apps/hook-client/src/events/draft.ts'
import { endings } from '../../apps/hook-client/src/events/endings.ts'
import { sendNotice } from '../../apps/hook-client/src/events/notify.ts'
import { openEvent } from '../../apps/hook-client/src/events/open-event.ts'
import { loadReach } from '../../apps/hook-client/src/events/reach.ts'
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
  const event = openEvent(reach, draft, { onSent: () => report({ label }) })
  try {
    const reply = await event.ask(ended.signal)
    report({ label, told: describeDecision(reply.decision) })
    await event.settle(reply.ending)
  } catch (error) {
    if (!ended.signal.aborted) throw error
    await event.settle(endings.gone)
  }
}

console.log('ready')
for await (const line of createInterface({ input: process.stdin })) {
  const job: Job = JSON.parse(line)
  const work = job.kind === 'notice' ? notice(job) : request(job)
  work.catch((error) => report({ label: job.label, failed: String(error) }))
}
ended.abort()
