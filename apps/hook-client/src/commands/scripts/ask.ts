import { type Decision, HOUR, isOneTap, limits, type Subject } from '#protocol'
import { askUser, requireUser } from '../../link/scripts.ts'
import { notPaired } from '../../machine/words.ts'
import { parseDuration } from '../../system/duration.ts'
import { UsageProblem } from '../../system/problem.ts'
import { say, warn } from '../../system/terminal.ts'
import { defineCommand } from '../cli/command.ts'
import { sourceOf } from './message.ts'
import { words } from './words.ts'

const exitCodes = { answered: 0, no: 1, timedOut: 2, failed: 3 }

const DEFAULT_MS = 8 * HOUR

/** Long enough for a relay to restart under a waiting question. */
const PATIENCE_MS = 60_000

export const command = defineCommand({
  operands: 'QUESTION...',
  most: Infinity,
  summary: words.ask.summary,
  details: words.ask.details,
  failureCode: exitCodes.failed,
  options: {
    option: { type: 'string', short: 'o', multiple: true, value: 'LABEL', help: words.ask.option },
    multiple: { type: 'boolean', help: words.ask.multiple },
    text: { type: 'boolean', help: words.ask.text },
    timeout: { type: 'string', value: 'TIME', help: words.ask.timeout },
  },
  async run({ option = [], multiple = false, text = false, timeout }, operands) {
    const subject = subjectOf(operands.join(' '), option, multiple, text)
    const timeoutMs = timeout === undefined ? DEFAULT_MS : parseDuration(timeout)
    if (timeoutMs === 0 || timeoutMs > limits.requestMs) throw new UsageProblem(words.ask.badTimeout)

    const hasPhone = await requireUser()
    // A desktop notification could offer only "No" for this question.
    if (!hasPhone && !isOneTap({ subject }, undefined)) throw notPaired()
    return report(subject, await askUser(await sourceOf('ask'), { subject }, { timeoutMs, patienceMs: PATIENCE_MS }))
  },
})

function subjectOf(question: string, labels: string[], multiple: boolean, freeText: boolean): Subject {
  if (!question.trim()) throw new UsageProblem(words.ask.empty)
  if (multiple && labels.length === 0) throw new UsageProblem(words.ask.multipleOfNone)
  if (labels.some((label) => !label.trim() || label.includes('\n'))) throw new UsageProblem(words.ask.badOption)
  if (labels.length === 0 && !freeText) return { kind: 'confirm', question }
  const options = [...new Set(labels)].map((label) => ({ label }))
  return { kind: 'questions', questions: [{ question, options, multiple, freeText }] }
}

function report(subject: Subject, decision: Decision | undefined): number {
  if (!decision) {
    warn(words.ask.timedOut)
    return exitCodes.timedOut
  }
  if (decision.kind === 'choose') print(decision.answers.flat().join('\n'))
  else if (subject.kind === 'confirm') print(decision.kind === 'allow' ? 'yes' : 'no')
  else warn(words.ask.declined)
  return decision.kind === 'deny' ? exitCodes.no : exitCodes.answered
}

/** Prints the answer for a script to read. It is never translated. */
function print(answer: string): void {
  if (process.stdout.isTTY) say(answer)
  else process.stdout.write(`${answer}\n`)
}
