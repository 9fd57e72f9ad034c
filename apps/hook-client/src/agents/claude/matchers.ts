import { words } from './checkup-words.ts'

const names = (text: string): string[] => text.trim().split(/\s+/)

const TOOL_EVENTS = names('PreToolUse PostToolUse PostToolUseFailure PermissionRequest PermissionDenied')
const TOOLS = names(`Agent AskUserQuestion Bash Edit EnterPlanMode ExitPlanMode Glob Grep Monitor MultiEdit NotebookEdit
  PowerShell Read Skill Task TodoWrite WebFetch WebSearch Write`)
const SOURCES = new Map([
  ['SessionStart', names('startup resume clear compact fork')],
  ['PreCompact', names('manual auto')],
  ['PostCompact', names('manual auto')],
  [
    'Notification',
    names(`permission_prompt idle_prompt auth_success elicitation_dialog elicitation_url_dialog
    elicitation_complete elicitation_response agent_needs_input agent_completed worker_permission_prompt
    push_notification quota_auto_resume_fired quota_auto_resume_stale quota_auto_resume_disabled`),
  ],
])

export const EVENTS = [
  ...TOOL_EVENTS,
  ...SOURCES.keys(),
  ...names(`PostToolBatch UserPromptSubmit UserPromptExpansion SessionEnd Stop StopFailure Interrupt SubagentStart
    SubagentStop PreModelSwitch PostModelSwitch Setup TeammateIdle TaskCreated TaskCompleted Elicitation
    ElicitationResult ConfigChange WorktreeCreate WorktreeRemove InstructionsLoaded CwdChanged FileChanged
    DirectoryAdded MessageDisplay PreSkillShellCommand`),
]

/** The reason that `whyNoMatch` gives for a name that is not among an event's own. */
export const unknownSource = (event: string): string => words.notAmong(SOURCES.get(event)?.join(', ') ?? '')

/** The known name that differs from this one only in case. */
export const spelling = (name: string, known: string[]): string | undefined =>
  known.find((other) => other !== name && other.toLowerCase() === name.toLowerCase())

/**
 * Returns why a matcher, or a part of it, can never match. A matcher of plain names is a list of exact names, and any
 * other is a regular expression. An unknown tool name is accepted, because the tool may be new.
 */
export function whyNoMatch(event: string, matcher: unknown): string | undefined {
  if (matcher === undefined || matcher === '' || matcher === '*') return undefined
  if (typeof matcher !== 'string') return words.matcherNotText
  const isForTools = TOOL_EVENTS.includes(event)
  const known = isForTools ? TOOLS : SOURCES.get(event)
  if (!known) return undefined

  if (/^[\w\s,|-]+$/.test(matcher)) {
    const reasons = matcher.split(/[|,]/).map((part) => {
      const name = part.trim()
      const meant = spelling(name, known)
      if (meant) return words.wrongCase(meant)
      if (!isForTools) return name === '' || known.includes(name) ? undefined : unknownSource(event)
      if (/\s/.test(name)) return words.toolsOnly
      return /^mcp__(?!.+__.)/.test(name) ? words.wholeServer(name.replace(/__$/, '')) : undefined
    })
    return reasons.find(Boolean)
  }
  try {
    const pattern = new RegExp(matcher)
    if (known.some((name) => pattern.test(name))) return undefined
    if (!isForTools) return unknownSource(event)
    const meant = known.find((name) => new RegExp(matcher, 'i').test(name))
    if (meant) return words.wrongCase(meant)
    return known.some((name) => matcher.startsWith(`${name}(`)) || /\\\.|\*\./.test(matcher)
      ? words.toolsOnly
      : undefined
  } catch {
    return /^\w+\(.*\)$/.test(matcher) ? words.toolsOnly : words.notRegExp
  }
}
