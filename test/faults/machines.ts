// A paired machine that carries out jobs, and reports what it told the agent.
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import type { Connection } from '#protocol'
import { list } from '../../apps/hook-client/src/system/files.ts'
import { linkOf, pairMachine, startHook } from '../rigs/machine.ts'
import { payload } from '../rigs/payloads.ts'
import type { LiveProcess, Result } from '../rigs/process.ts'
import type { Sandbox } from '../rigs/sandbox.ts'
import { until } from '../rigs/until.ts'
import { describeDecision, type Report } from './ledger.ts'
import type { Job } from './plan.ts'

export type Worker = {
  start(job: Job): void
  reports(): Report[]
  /** The receipts in its queue. Until each is posted, the relay counts its request as open. */
  owed(): number
  /** Kills its link, if one runs. */
  killLink(): void
  /** Withdraws what still waits, and waits for the queue to empty by itself. */
  finish(): Promise<void>
}

const DRAIN_MS = 4 * 60_000
const CONVERSATIONS = 5

const tsx = pathToFileURL(createRequire(import.meta.url).resolve('tsx')).href

export async function startWorker(sandbox: Sandbox, device: Connection): Promise<Worker> {
  const queue = join(sandbox.nodbellHome, 'machines', await pairMachine(sandbox, device, { install: true }), 'queue')
  const sender = sandbox.start(process.execPath, ['--import', tsx, join(import.meta.dirname, 'sender.ts')])
  await sender.waitFor('\n')
  const fromSender: Report[] = []
  const fromHooks: Report[] = []
  const ignored: LiveProcess[] = []
  let started = 0
  let isFinishing = false
  return {
    start(job) {
      const { label, kind } = job
      if (kind === 'notice') return sender.write(`${JSON.stringify(job)}\n`)
      const input = { session_id: String(started++ % CONVERSATIONS), tool_input: { command: label } }
      const hook = startHook(sandbox, payload('PermissionRequest.Bash', input))
      hook.exited.then((result) =>
        fromHooks.push(...(kind === 'ignored' && isFinishing && !result.stdout ? [] : reportsOf(label, result))),
      )
      if (kind !== 'ignored') return
      ignored.push(hook)
      fromHooks.push({ label })
    },
    killLink() {
      const link = linkOf(sandbox)
      if (link) process.kill(link, 'SIGKILL')
    },
    reports() {
      if (sender.stderr) throw new Error(`The sender failed:\n${sender.stderr}`)
      const lines = sender.stdout.split('\n').slice(1 + fromSender.length, -1)
      fromSender.push(...lines.map((line) => JSON.parse(line)))
      return [...fromSender, ...fromHooks]
    },
    owed: () => list(queue).filter((name) => name.includes('-receipt')).length,
    async finish() {
      sender.stdin.end()
      await sender.exited
      // An agent's next hook starts a link that was killed while nothing waited.
      await startHook(sandbox, payload('SessionStart.startup')).exited
      isFinishing = true
      await Promise.all(ignored.map((hook) => hook.kill()))
      await until('the queue to empty', () => list(queue).length === 0, DRAIN_MS)
    },
  }
}

function reportsOf(label: string, { code, stdout, stderr }: Result): Report[] {
  if (code !== 0 || !stdout) return [{ label, failed: `The hook exited ${code} with no decision. ${stderr}` }]
  const lines = stdout.trim().split('\n')
  return lines.map((line) => {
    const { behavior, message, updatedInput } = JSON.parse(line).hookSpecificOutput.decision
    return { label, told: describeDecision({ kind: behavior, reason: message, command: updatedInput?.command }) }
  })
}
