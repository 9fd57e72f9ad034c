// Replaces the link if it is killed or hangs while a request from a live channel, such as Codex's server, is waiting. A
// waiting hook does that itself, but such a request has no hook.
import { type ChildProcess, spawn } from 'node:child_process'
import { clientCommand } from '../system/self.ts'
import { HEARTBEAT_MS } from './wire.ts'

/**
 * After a second without a heartbeat, the shell runs `link --start`, which replaces a link that does not answer. The
 * heartbeat is SIGWINCH, because that does no harm before the trap is set.
 */
const SCRIPT = `trap 'beat=1' WINCH; while beat=; sleep 1; do [ "$beat" ] || exec "$@"; done; exit 1`

let holders = 0
let shell: ChildProcess | undefined
let heartbeat: NodeJS.Timeout | undefined

/** Keeps the watchdog running until the signal aborts. */
export function restartOnFailure(signal: AbortSignal): void {
  if (signal.aborted) return
  signal.addEventListener('abort', () => --holders === 0 && dismiss(), { once: true })
  if (holders++ > 0) return
  startShell()
  // A shell that has exited with 0 found that this link was only slow.
  heartbeat = setInterval(() => (shell?.exitCode === 0 ? startShell() : shell?.kill('SIGWINCH')), HEARTBEAT_MS).unref()
  // A link that ends on purpose wants no successor, or starts its own.
  process.once('exit', dismissUnlessCrashed)
}

function startShell(): void {
  const args = ['-c', SCRIPT, 'sh', ...clientCommand(), 'link', '--start']
  shell = spawn('/bin/sh', args, { detached: true, stdio: 'ignore' })
  shell.on('error', () => {}).unref()
}

function dismiss(): void {
  clearInterval(heartbeat)
  shell?.kill('SIGKILL')
  process.off('exit', dismissUnlessCrashed)
}

function dismissUnlessCrashed(code: number): void {
  if (code === 0) dismiss()
}
