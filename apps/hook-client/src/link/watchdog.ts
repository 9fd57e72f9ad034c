// Restarts the link if it is killed while a request from a live channel, such as Codex's server, is waiting. A waiting
// hook restarts the link itself, but such a request has no hook.
import { type ChildProcess, spawn } from 'node:child_process'
import { clientCommand } from '../system/self.ts'

let holders = 0
let shell: ChildProcess | undefined

/** Until the signal ends it, a shell waits for this process's end of a pipe to close, and then starts another link. */
export function restartIfKilled(signal: AbortSignal): void {
  if (signal.aborted) return
  signal.addEventListener('abort', () => --holders === 0 && dismiss(), { once: true })
  if (holders++ > 0) return
  const args = ['-c', 'read -r line; exec "$@"', 'sh', ...clientCommand(), 'link', '--start']
  shell = spawn('/bin/sh', args, { detached: true, stdio: ['pipe', 'ignore', 'ignore'] })
  shell.on('error', () => {}).unref()
  // A link that ends on purpose wants no successor, or starts its own.
  process.once('exit', dismissUnlessCrashed)
}

function dismiss(): void {
  shell?.kill('SIGKILL')
  process.off('exit', dismissUnlessCrashed)
}

function dismissUnlessCrashed(code: number): void {
  if (code === 0) dismiss()
}
