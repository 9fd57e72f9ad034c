import { spawnSync } from 'node:child_process'
import which from 'which'
import { limits, SECOND } from '#protocol'
import type { Checkup, Finding, FoundAgent, Installation, SettingsFile } from './finding.ts'

export const scopes = ['user', 'project', 'local'] as const
export type Scope = (typeof scopes)[number]

/** Seconds. Longer than any request waits, so that the hook's own deadline comes first. */
export const LONGEST_WAIT = limits.requestMs / SECOND + 600

/** One of our hooks in an agent's settings, which all have the shape `hooks.EVENT[].hooks[]`. */
export interface HookEntry {
  event: string
  matcher?: string | undefined
  /** What follows `nodbell`. */
  args: string[]
  /** The entry's further keys, in the agent's own terms, such as `timeout`. */
  options: Record<string, unknown>
}

/** Code of ours that the agent loads into itself. It comes with the hooks of the user's scope. `launcher` is its path. */
export interface ModSetup {
  /** Both return a message for the user, if there is one. */
  install(agent: FoundAgent | undefined, launcher: string): string | undefined
  remove(): string | undefined
  check(installation: Installation, launcher: string, isWanted: boolean): Finding
}

/** All that `install` and `doctor` need from one agent. */
export interface AgentSetup {
  /** As `--agent` takes it. */
  name: string
  title: string
  /** Whether it gets the hooks unasked, and even when its program is not found. */
  isDefault?: boolean
  /** Whether its settings may have comments. */
  takesComments?: boolean
  /** Whether it cannot read settings that begin with a byte order mark. */
  refusesBom?: boolean
  /** The variables in which it gives hooks the project's folder. The first is the one to advise. */
  projectVariables: string[]
  find(): FoundAgent | undefined
  /** Undefined where the agent has no such scope. */
  settingsFile(scope: Scope, project: string): string | undefined
  entries(version: string | undefined): HookEntry[]
  /** What the user still has to do in the agent once the hooks are in place. */
  nextStep?: string
  mod?(): Promise<ModSetup>
  /** For `doctor`: what makes the agent reject this file, though it is valid JSON. */
  checkFile?(file: SettingsFile): Finding[]
  /** For `doctor`, beyond what it checks for every agent. */
  checkup?(): Promise<Checkup>
}

/** Looks on the PATH, and then in the other places where the agent's installer puts it. */
export function findAgent(program: string, elsewhere: string[] = []): FoundAgent | undefined {
  const path = [program, ...elsewhere].map((name) => which.sync(name, { nothrow: true })).find(Boolean)
  if (!path) return undefined
  const { stdout } = spawnSync(path, ['--version'], { encoding: 'utf8', timeout: 15_000 })
  return { path, version: stdout?.match(/\d+\.\d+\.\d+/)?.[0] }
}
