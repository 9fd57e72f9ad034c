// The answer to a PermissionRequest, which Claude Code and Codex take in the same shape.
import * as v from 'valibot'
import type { Output } from './agent.ts'

export const permissionOutput = (decision: object): Output => ({
  stdout: JSON.stringify({ hookSpecificOutput: { hookEventName: 'PermissionRequest', decision } }),
})

export const denial = (reason: string | undefined): object => ({
  behavior: 'deny',
  message: reason || 'The user denied this, through nodbell.',
})

/** What denies the request in a hook's JSON, if it is one. */
export function denialOf(json: unknown, reason: string): Output | undefined {
  const isRequest = v.is(v.object({ hook_event_name: v.literal('PermissionRequest') }), json)
  return isRequest ? permissionOutput(denial(reason)) : undefined
}
