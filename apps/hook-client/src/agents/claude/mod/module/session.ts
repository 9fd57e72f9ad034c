// What the mod remembers of its session. The hooks write it, the orders use it, and the channel reports it.
import type { Call, Facts, Order, Result } from '../messages.ts'
import type { ToolJudgeResult } from './engine.ts'

/** `typedAt` starts at the present, because the user has just typed the command that started the session. */
export const facts: Facts = {
  state: 'idle',
  modes: [],
  isHalted: false,
  hearsHooks: false,
  typedAt: Date.now(),
  started: [],
}

/** The results of orders, which are kept until the link has received them. */
export const results: Result[] = []

/**
 * The tool calls that are running. `cut` returns a result in place of the tool's, which makes Claude Code kill its
 * command.
 */
export const running = new Set<{ agentId: string | undefined; cut(): void; ended: Promise<unknown> }>()

/** Auto mode's latest verdicts in this turn and mode. */
export const verdicts: (Call & { verdict: Promise<ToolJudgeResult> })[] = []

export function matches(wanted: Call, { tool, input }: Call): boolean {
  const given = new Map(Object.entries(input as object))
  const isGiven = ([name, value]: [string, unknown]): boolean =>
    JSON.stringify(given.get(name)) === JSON.stringify(value)
  return wanted.tool === tool && Object.entries(wanted.input as object).every(isGiven)
}

export function setMode(mode: string | undefined): void {
  if (mode) facts.modes = [...facts.modes.filter((earlier) => earlier !== mode), mode]
  verdicts.length = 0
}

/** The mod's own dialogs that are showing, by the link's names for them. */
export const dialogs = new Map<string, AbortController>()

/** The ids of the subagents that Stop has ended, until Claude Code has told the main agent so. */
export const stoppedAgents = new Set<string>()

export const session: {
  /** The main agent's running turn, and the one that is being stopped. */
  turn?: string | undefined
  stopping?: string | undefined
  /** The text that the main agent is writing. */
  streaming: string
  isWatched: boolean
  /** The calls that the link wants auto mode to ask about. */
  escalations: (Order & { kind: 'escalate' })[]
} = { streaming: '', isWatched: false, escalations: [] }

let isChanged = false
let wake: (() => void) | undefined

/** Asks for a report. It returns at once, so that no turn and no key waits for the link. */
export function changed(): void {
  isChanged = true
  wake?.()
}

/** Resolves once something has changed since the last call. */
export async function nextChange(): Promise<void> {
  if (!isChanged) await new Promise<void>((resolve) => (wake = resolve))
  isChanged = false
}
