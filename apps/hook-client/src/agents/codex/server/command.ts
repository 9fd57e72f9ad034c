import { parse } from 'unbash'

/**
 * Extracts the command from the shell invocation that the server reports, such as `/bin/bash -lc 'npm test'`. Any other
 * command line is returned unchanged.
 */
export function unwrapCommand(line: string): { command: string; shell?: string } {
  const { commands, errors } = parse(line)
  const call = commands.length === 1 && !errors?.length ? commands[0]?.command : undefined
  const parts = call?.type === 'Command' ? [...call.prefix, call.name, ...call.suffix] : []
  const [shell, option, command, ...more] = parts.map((part) => (part?.type === 'Word' ? part.value : undefined))
  const isWrapped = shell && /\/(ba|z)?sh$/.test(shell) && /^-l?c$/.test(option ?? '') && more.length === 0
  return isWrapped && command !== undefined ? { command, shell } : { command: line }
}
