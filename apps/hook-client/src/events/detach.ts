import type { Socket } from 'node:net'
import { log } from '../system/log.ts'
import { describe } from '../system/problem.ts'

/** Starts `nodbell hook` in a process that nobody waits for, so that this one can exit and let the agent go on. */
export function detach(args: string[], input: string): void {
  const { spawn } = process.getBuiltinModule('node:child_process')
  const child = spawn(process.execPath, [process.argv[1] as string, 'hook', ...args], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  })
  const report = (error: Error): void => log(describe(error))
  child.on('error', report).unref()
  child.stdin.on('error', report).end(input, () => (child.stdin as Socket).unref())
}
