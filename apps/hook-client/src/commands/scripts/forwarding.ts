// A signal to the process group reaches the command by itself, but one sent to nodbell alone must be forwarded.
// Forwarding both would deliver some twice, which many programs take to mean "do not clean up". So an idle `cat` runs
// in the same group as a witness: if the signal kills it, the command has received the signal too.
import { type ChildProcess, spawn } from 'node:child_process'
import { setTimeout as sleep } from 'node:timers/promises'
import { groupsOf } from '../../system/processes.ts'
import type { Signal } from './inheritance.ts'

/** `timeout` and systemd signal one process first, and the others just after. */
const SETTLE_MS = 50

export interface Forwarding {
  /** Whether the user pressed Ctrl-C or Ctrl-\ at the terminal. */
  wasTyped: boolean
  stop(): void
}

/** Ensures that the child gets each of these signals exactly once. It may be called before the child is started. */
export function forwardSignals(signals: Signal[], child: () => ChildProcess | undefined): Forwarding {
  let isStopped = false
  const replace = (): void => {
    if (!isStopped) witness = startWitness(replace)
  }
  let witness = startWitness(replace)
  const pending = new Set<Signal>()
  const forwarding = { wasTyped: false, stop }

  async function forward(signal: Signal): Promise<void> {
    const own = groupsOf(process.pid)
    if ((signal === 'SIGINT' || signal === 'SIGQUIT') && own && own.group === own.foreground) forwarding.wasTyped = true
    if (pending.has(signal)) return
    pending.add(signal)
    const asked = witness
    await sleep(SETTLE_MS)
    const reachedGroup = await asked.wasKilledBy(signal)
    pending.delete(signal)
    const target = child()
    if (isStopped || !target?.pid) return
    if (!reachedGroup || groupsOf(target.pid)?.group !== own?.group) target.kill(signal)
  }

  function stop(): void {
    isStopped = true
    for (const signal of signals) process.off(signal, forward)
    witness.end()
  }

  for (const signal of signals) process.on(signal, forward)
  return forwarding
}

interface Witness {
  wasKilledBy(signal: Signal): Promise<boolean>
  end(): void
}

function startWitness(onKilled: () => void): Witness {
  const cat = spawn('/bin/sh', ['-c', 'ulimit -c 0; exec /bin/cat -u'], {
    stdio: ['pipe', 'pipe', 'ignore'],
  })
  const ended = new Promise((resolve) => cat.on('error', resolve).on('exit', resolve))
  // The pause lets this process hear the same signal first, while the killed witness is still the current one.
  cat.on('exit', (_, signal) => signal && setTimeout(onKilled, SETTLE_MS).unref())
  cat.stdin.on('error', () => {})
  return {
    async wasKilledBy(signal) {
      cat.stdin.write('\n')
      await Promise.race([ended, new Promise((resolve) => cat.stdout.once('data', resolve))])
      return cat.signalCode === signal
    },
    end: () => void cat.stdin.end(),
  }
}
