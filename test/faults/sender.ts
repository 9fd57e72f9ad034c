// One machine's notices, sent by the client's own code as `nodbell send` does, from one process so as to be many.
// It reads jobs and prints reports, one JSON value a line.
import { createInterface } from 'node:readline'
import { draftNotice } from '../../apps/hook-client/src/link/draft.ts'
import { sendNotice } from '../../apps/hook-client/src/link/scripts.ts'
import { builtClient } from '../rigs/sandbox.ts'
import type { Report } from './ledger.ts'
import type { Job } from './plan.ts'

// With no link running, the client starts itself again to finish its queue.
process.argv[1] = builtClient

const report = (line: Report): void => console.log(JSON.stringify(line))

console.log('ready')
for await (const line of createInterface({ input: process.stdin })) {
  const { label }: Job = JSON.parse(line)
  const draft = draftNotice({ conversation: label, context: {} }, 'normal', {
    subject: { kind: 'message', text: label },
  })
  sendNotice(draft).then(
    (queued) => report({ label, queued: queued?.message }),
    (error) => report({ label, failed: String(error) }),
  )
}
