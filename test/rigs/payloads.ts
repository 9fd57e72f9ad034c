// What Claude Code really sends to a hook. The files are in test/fixtures/claude.
import { readFileSync } from 'node:fs'

export const payloadNames = [
  'ConfigChange',
  'Elicitation',
  'ElicitationResult',
  'Interrupt.permission_denied',
  'Interrupt.stop',
  'Notification.elicitation_dialog',
  'Notification.elicitation_response',
  'Notification.idle_prompt',
  'Notification.permission_prompt',
  'PermissionRequest.AskUserQuestion',
  'PermissionRequest.Bash.addRules',
  'PermissionRequest.Bash',
  'PermissionRequest.Bash.no-suggestions',
  'PermissionRequest.Bash.subagent',
  'PermissionRequest.Edit',
  'PermissionRequest.ExitPlanMode',
  'PermissionRequest.Read',
  'PermissionRequest.WebFetch',
  'PermissionRequest.Write',
  'PermissionRequest.mcp',
  'PostToolBatch',
  'PostToolBatch.rejected',
  'PostToolUse.Agent',
  'PostToolUse.AskUserQuestion',
  'PostToolUse.Bash',
  'PostToolUse.Bash.subagent',
  'PostToolUse.Edit',
  'PostToolUse.ExitPlanMode',
  'PostToolUseFailure',
  'PreToolUse.Bash',
  'PreToolUse.Bash.subagent',
  'SessionEnd.clear',
  'SessionEnd.other',
  'SessionEnd.prompt_input_exit',
  'SessionStart.clear',
  'SessionStart.startup',
  'Stop.after-rewake',
  'Stop.background-shell',
  'Stop.background-subagent',
  'Stop',
  'StopFailure',
  'SubagentStart',
  'SubagentStop',
  'UserPromptSubmit.inbox',
  'UserPromptSubmit',
  'UserPromptSubmit.rewake',
  'UserPromptSubmit.task-notification',
] as const

export type PayloadName = (typeof payloadNames)[number]

export type Payload = {
  hook_event_name: string
  session_id: string
  transcript_path: string
  cwd: string
  tool_name?: string
  tool_input?: Record<string, unknown>
  [field: string]: unknown
}

/** A fresh copy, in which `changes` replace whole top-level fields. */
export function payload(name: PayloadName, changes: Partial<Payload> = {}): Payload {
  const file = new URL(`../fixtures/claude/${name}.json`, import.meta.url)
  return { ...JSON.parse(readFileSync(file, 'utf8')), ...changes }
}
