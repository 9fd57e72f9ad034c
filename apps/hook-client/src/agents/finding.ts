import { describe } from '../system/problem.ts'
import type { FoundHook } from './hook-settings.ts'

/** The result of one check. Unless all is well, its message names the fix. */
export interface Finding {
  /** A stable name for scripts to match, such as `settings` or `relay`. */
  check: string
  /** A fault keeps something from working. A warning may be just what the user wants. */
  status: 'ok' | 'warning' | 'fault'
  message: string
}

export const ok = (check: string, message: string): Finding => ({ check, status: 'ok', message })
export const warning = (check: string, message: string): Finding => ({ check, status: 'warning', message })
export const fault = (check: string, message: string): Finding => ({ check, status: 'fault', message })

/** Runs a check, so that its own failure is a fault like any other and stops no other check. */
export async function attempt(check: string, run: () => Finding[] | Promise<Finding[]>): Promise<Finding[]> {
  try {
    return await run()
  } catch (error) {
    return [fault(check, describe(error))]
  }
}

/** A settings file that could be read. */
export interface SettingsFile {
  file: string
  settings: Record<string, unknown>
  hooks: FoundHook[]
}

export interface Plugin {
  name: string
  /** Those that the agent sets for the plugin's hooks. */
  variables: Record<string, string>
  hooks: FoundHook[]
}

export interface FoundAgent {
  path: string
  /** Undefined when the program did not tell. */
  version: string | undefined
}

/** What `doctor` has found of one agent. */
export interface Installation {
  agent: FoundAgent | undefined
  project: string
  /** Later files override earlier ones. */
  files: SettingsFile[]
  /** An organisation's settings, which override all others. */
  managed: SettingsFile | undefined
}

/** The checks that are specific to one agent. */
export interface Checkup {
  managedFile: string
  check(installation: Installation): Finding[]
  /** Those that are turned on in this project. */
  plugins(installation: Installation): Plugin[]
}
