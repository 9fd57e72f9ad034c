// Claude Code keeps a small file on each of its running sessions, named after the process.
import { readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import * as v from 'valibot'
import { list } from '../../system/files.ts'

const text = v.optional(v.string())
const Session = v.object({
  pid: v.optional(v.number()),
  sessionId: text,
  kind: text,
  name: text,
  nameSource: text,
  status: text,
})
export type Session = v.InferOutput<typeof Session>

export const claudeHome = (env: NodeJS.ProcessEnv): string => env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude')

/** Empty if the file is missing, or is just being written. */
export function sessionOf(pid: number, env: NodeJS.ProcessEnv): Session {
  try {
    return v.parse(Session, JSON.parse(readFileSync(join(claudeHome(env), 'sessions', `${pid}.json`), 'utf8')))
  } catch {
    return {}
  }
}

export function backgroundSessions(env: NodeJS.ProcessEnv): Session[] {
  return list(join(claudeHome(env), 'sessions'))
    .filter((file) => /^\d+\.json$/.test(file))
    .map((file) => sessionOf(Number.parseInt(file, 10), env))
    .filter(({ kind }) => kind === 'bg')
}
