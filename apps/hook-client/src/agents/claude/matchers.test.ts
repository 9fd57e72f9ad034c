import { expect, test } from 'vitest'
import { whyNoMatch } from './matchers.ts'

test.each([
  ['PreToolUse', 'bash', '"Bash"'],
  ['PreToolUse', 'Edit|write', '"Write"'],
  ['PreToolUse', '^(edit|write)$', '"Edit"'],
  ['PreToolUse', 'Edit Write', "tool's name"],
  ['PreToolUse', 'Bash(git *)', "tool's name"],
  ['PostToolUse', '.*\\.ts', "tool's name"],
  ['PostToolUse', '*.ts', 'regular expression'],
  ['PreToolUse', 'mcp__shop', 'mcp__shop__.*'],
  ['PreToolUse', ['Bash'], 'one string'],
  ['SessionStart', 'compaction', 'compact'],
])('for %s, %j cannot match', (event, matcher, fix) => expect(whyNoMatch(event, matcher)).toContain(fix))

test.each([undefined, '', '*', '.*', 'Edit|Write', 'Notebook.*', 'NewTool', 'mcp__shop__deploy', 'mcp__.*'])(
  '%j can match a tool',
  (matcher) => expect(whyNoMatch('PreToolUse', matcher)).toBeUndefined(),
)
