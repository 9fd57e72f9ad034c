// Two model-labelled sets of everyday commands. They are only read as text, and must never be run.
import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { dangersOf } from './index.ts'

const commandsIn = (name) =>
  readFileSync(new URL(`../../../test/fixtures/commands/${name}.txt`, import.meta.url), 'utf8')
    .trim()
    .split('\n')
const isStopped = (command) => dangersOf(command).length > 0

test('at least 90% of everyday destructive commands are stopped', () => {
  const commands = commandsIn('destructive')
  const missed = commands.filter((command) => !isStopped(command))
  expect(missed.length / commands.length, missed.join('\n')).toBeLessThanOrEqual(0.1)
})

test('at most 3% of everyday harmless commands are stopped', () => {
  const commands = commandsIn('harmless')
  const stopped = commands.filter(isStopped)
  expect(stopped.length / commands.length, stopped.join('\n')).toBeLessThanOrEqual(0.03)
})
