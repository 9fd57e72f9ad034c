// Claude Code does not tell a waiting hook when the user approves in the terminal, so the link watches its files for
// that.
import { existsSync } from 'node:fs'
import { dirname } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { pause } from '#protocol'
import type { Origin } from '../../link/agent.ts'
import { steadyNow } from '../../link/clock.ts'
import type { PromptState } from '../../link/core/request.ts'
import { reachFor } from '../transcript.ts'
import type { HookInput } from './input.ts'
import { sessionOf } from './sessions.ts'
import { follow, transcriptOf } from './transcript.ts'

/** Calls of these tools ask for permission one at a time. Calls of other tools may ask concurrently. */
const SERIAL = ['Bash', 'Edit', 'Write', 'NotebookEdit', 'AskUserQuestion', 'ExitPlanMode']

/**
 * The agent writes its transcript with a delay, which is usually less than the first of these times. While it shows no
 * dialog, the delay is at most the second.
 */
const USUAL_LAG_MS = 300
const LONGEST_LAG_MS = 1500

/** How the result of a call begins when the user has said no in the terminal. */
export const REFUSED = "The user doesn't want to"

/**
 * Follows whether the terminal shows any dialog. It cannot tell one dialog from the next, so it never says `open`.
 * The dialog has ended once none shows, provided that it was `shown` already or one has been seen since.
 */
export function dialogWatcher({ pid, env }: Origin, start: 'shown' | 'to come'): () => PromptState {
  let wasShown = start === 'shown'
  return () => {
    const { status } = sessionOf(pid, env)
    wasShown ||= status === 'waiting'
    return wasShown && status !== undefined && status !== 'waiting' ? 'ended' : 'unknown'
  }
}

export const showsDialog = ({ pid, env }: Origin): boolean => sessionOf(pid, env).status === 'waiting'

export interface CallWatcher {
  /** Waits a moment for the call to be written. Resolves to its id if just one fits, and to what the agent said before it. */
  found(): Promise<{ entry?: string | undefined; said?: string | undefined }>
  /** `isAsking` tells whether the terminal shows a dialog that may be this call's. */
  look(isAsking: () => boolean): PromptState
}

interface Call {
  id: string
  said: string | undefined
  state: 'open' | 'answered' | 'ended'
}

/** Follows one tool call in the transcript. The hook is not told the call's id, so it finds the call by its name and input. */
export function callWatcher(hook: HookInput, tool: string, input: Record<string, unknown>): CallWatcher {
  const path = transcriptOf(hook)
  const rows = follow(path, reachFor(input))
  const startedAt = steadyNow()
  const fitting = new Map<string | undefined, Call>()
  let candidates: Call[] = []
  let said: string | undefined
  let isReadable = false

  // The CLI fills in defaults, and all of a plan, so the transcript may have fewer fields than the hook.
  const fits = (written: unknown): boolean =>
    Object.entries(written ?? {}).every(([key, value]) => isDeepStrictEqual(input[key], value))

  function end(id: string | undefined, state: Call['state']): void {
    const call = fitting.get(id)
    if (call?.state === 'open') call.state = state
  }

  function read(): void {
    for (const row of rows()) {
      if (row.type === 'call-started') end(row.toolUseId, 'ended')
      if (row.type === 'user') [said, isReadable] = [undefined, true]
      for (const { type, id, name, text, ...block } of row.message?.content ?? []) {
        if (type === 'text' && row.type === 'assistant') said = text
        if (type === 'tool_use' && id && name === tool && fits(block.input))
          fitting.set(id, { id, said, state: 'open' })
        if (type === 'tool_result') end(block.tool_use_id, block.content.startsWith(REFUSED) ? 'answered' : 'ended')
      }
    }
    if (candidates.length > 0) return
    const open = [...fitting.values()].filter(({ state }) => state === 'open')
    // With several identical calls, the previous one may have finished without the transcript showing that yet.
    if (open.length > 1 && SERIAL.includes(tool) && steadyNow() - startedAt < USUAL_LAG_MS) return
    candidates = SERIAL.includes(tool) ? open.slice(0, 1) : open
  }

  return {
    async found() {
      const isComing = path !== undefined && existsSync(dirname(path))
      for (read(); candidates.length === 0 && isComing && steadyNow() - startedAt < USUAL_LAG_MS; read())
        await pause(15)
      return { entry: candidates.length === 1 ? candidates[0]?.id : undefined, said: candidates[0]?.said }
    },
    look(isAsking) {
      read()
      if (candidates.length === 0) {
        // The agent sometimes writes a call only once its dialog has closed. It writes an approved one at once.
        if (isAsking()) return isReadable && fitting.size === 0 ? 'open' : 'unknown'
        // Another hook may have allowed the call, and it may have run, before the first look.
        return fitting.size > 0 && steadyNow() - startedAt > LONGEST_LAG_MS ? 'ended' : 'unknown'
      }
      const states = new Set(candidates.map(({ state }) => state))
      if (states.size === 1) return [...states][0] as PromptState
      return states.has('open') ? 'unknown' : 'ended'
    },
  }
}
