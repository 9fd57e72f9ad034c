// Rows as Claude Code writes them to its transcript, each with its newline.
import { appendFileSync } from 'node:fs'

const row = (type: string, content: unknown): string =>
  `${JSON.stringify({ type, message: { role: type, content }, timestamp: new Date().toISOString() })}\n`

export const promptRow = (text: string): string => row('user', text)

export const textRow = (text: string): string => row('assistant', [{ type: 'text', text }])

export const callRow = (id: string, command: string): string =>
  row('assistant', [{ type: 'tool_use', id, name: 'Bash', input: { command } }])

export const resultRow = (id: string, content: string, is_error = false): string =>
  row('user', [{ type: 'tool_result', content, is_error, tool_use_id: id }])

/** Adds turns with a call each, `call-0` and so on, until the file has grown by that much. Returns how many. */
export function appendTurns(path: string, bytes: number): number {
  const output = 'a line of output\n'.repeat(1000)
  let turns = 0
  for (let written = 0; written < bytes; turns++) {
    const id = `call-${turns}`
    const turn = promptRow(`Task ${turns}`) + callRow(id, 'make') + resultRow(id, output) + textRow(`Done ${turns}`)
    appendFileSync(path, turn)
    written += turn.length
  }
  return turns
}
