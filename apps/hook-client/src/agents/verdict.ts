// The answer to a PermissionRequest, which Claude Code and Codex take in the same shape.
import type { Output } from './agent.ts'

export const permissionOutput = (decision: object): Output => ({
  stdout: JSON.stringify({ hookSpecificOutput: { hookEventName: 'PermissionRequest', decision } }),
})

export const denial = (reason: string | undefined): object => ({
  behavior: 'deny',
  message: reason || 'The user denied this, through nodbell.',
})
