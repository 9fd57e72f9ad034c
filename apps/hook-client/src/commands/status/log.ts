import { readText } from '../../system/files.ts'
import { logFile } from '../../system/log.ts'
import { UsageProblem } from '../../system/problem.ts'
import { say } from '../../system/terminal.ts'
import { defineCommand } from '../cli/command.ts'
import { words } from './words.ts'

export const command = defineCommand({
  summary: words.logSummary,
  options: { lines: { type: 'string', short: 'n', value: 'N', help: words.linesOption } },
  async run({ lines = '50' }) {
    if (!/^[1-9]\d*$/.test(lines.trim())) throw new UsageProblem(words.badLines)
    const text = [`${logFile()}.1`, logFile()].map((file) => readText(file) ?? '').join('')
    say(text ? text.trimEnd().split('\n').slice(-Number(lines)).join('\n') : words.emptyLog(logFile()))
    return 0
  },
})
