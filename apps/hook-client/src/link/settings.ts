import { statSync } from 'node:fs'
import { type Config, configFile } from '../machine/config.ts'
import { readConfig } from '../machine/config-file.ts'
import { loadMachine, type Machine } from '../machine/machine.ts'
import { type Pairing, pairingFile, readPairing } from '../machine/pairing-file.ts'
import { notPaired } from '../machine/words.ts'
import { log } from '../system/log.ts'
import { describe } from '../system/problem.ts'

/** The user's settings and the pairing as they are now, so that each decision goes by the current ones. */
export interface Settings {
  config(): Config
  /** Undefined when the machine is not paired, or its pairing is damaged. */
  pairing(): Pairing | undefined
  /** Rejects with a `Problem` when there is no pairing. */
  machine(): Promise<Machine>
}

/**
 * Errors are logged and not thrown: a mistake in the settings must not silence the phone, and a damaged pairing must
 * not disable `deny-after`.
 */
export function followSettings(): Settings {
  const report = (error: unknown): undefined => void log(describe(error))
  const config = whenChanged(configFile, () => readConfig(report))
  const paired = whenChanged(pairingFile, () => {
    try {
      const pairing = readPairing()
      let machine: Promise<Machine | undefined> | undefined
      return pairing && { pairing, machine: () => (machine ??= loadMachine(pairing)) }
    } catch (error) {
      return report(error)
    }
  })
  return {
    config,
    pairing: () => paired()?.pairing,
    machine: async () => (await paired()?.machine()) ?? Promise.reject<Machine>(notPaired()),
  }
}

/** Tells one version of a file from another. */
export function versionOf(file: string): string {
  try {
    const { ino, mtimeMs, ctimeMs, size } = statSync(file)
    return `${ino} ${mtimeMs} ${ctimeMs} ${size}`
  } catch {
    return ''
  }
}

/**
 * Caches what `read` returns until the file changes. Within one synchronous run of code, the file is checked only once.
 */
function whenChanged<T>(file: () => string, read: () => T): () => T {
  let last: { version: string; value: T } | undefined
  let isCurrent = false
  return () => {
    if (last && isCurrent) return last.value
    const version = versionOf(file())
    if (last?.version !== version) last = { version, value: read() }
    isCurrent = true
    queueMicrotask(() => {
      isCurrent = false
    })
    return last.value
  }
}
