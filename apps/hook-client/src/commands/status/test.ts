import { api, type Delivery, pause } from '#protocol'
import { screenOf } from '../../desktop/desktop.ts'
import { draftNotice } from '../../link/draft.ts'
import { sendNotice } from '../../link/scripts.ts'
import { requireMachine } from '../../machine/machine.ts'
import { parseDuration } from '../../system/duration.ts'
import { say } from '../../system/terminal.ts'
import { defineCommand } from '../cli/command.ts'
import { describeDelivery, memberName } from './devices.ts'
import { words } from './words.ts'

const POLL_MS = 250

export const command = defineCommand({
  summary: words.testSummary,
  details: words.testDetails,
  options: { timeout: { type: 'string', value: 'TIME', help: words.timeoutOption } },
  async run({ timeout = '20s' }) {
    const deadline = performance.now() + parseDuration(timeout)
    const machine = await requireMachine()
    const subject = { kind: 'message', title: words.testTitle, text: words.testText } as const
    const draft = draftNotice({ conversation: 'nodbell', context: {} }, 'normal', { subject })
    const queued = await sendNotice(draft, 10_000)
    if (queued) throw queued
    if (screenOf(process.platform, process.env) === 'macos') say(words.allowScriptEditor)
    say(words.testSent)

    const reported = new Set<string>()
    for (;;) {
      const { deliveries } = await machine.call(api.readDeliveries, { id: draft.id })
      const isLate = performance.now() > deadline
      for (const delivery of deliveries.filter((each) => !reported.has(each.id) && (isLate || isSettled(each)))) {
        reported.add(delivery.id)
        say(`  ${await memberName(machine, delivery.device)}: ${describeDelivery(delivery)}`)
      }
      if (reported.size === deliveries.length) return deliveries.some(({ shownAt }) => shownAt !== undefined) ? 0 : 1
      await pause(POLL_MS)
    }
  },
})

function isSettled({ outcome, shownAt }: Delivery): boolean {
  return shownAt !== undefined || !['pending', 'accepted'].includes(outcome)
}
