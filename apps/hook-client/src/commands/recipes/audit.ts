import { join } from 'node:path'
import { readActivity, readScene } from '../../agents/claude/recipes.ts'
import { withLock } from '../../system/lock.ts'
import { appendRotating, isFull } from '../../system/log.ts'
import { stateDir } from '../../system/paths.ts'
import type { RunRecipe } from './recipe.ts'

const ROTATE_BYTES = 10 * 1024 * 1024

export const auditFile = (): string => join(stateDir(), 'audit.jsonl')

export const run: RunRecipe = async (json) => {
  const { origin, directory, subagent } = readScene(json)
  const { conversation } = origin
  const activity = readActivity(json)
  if (!activity) return {}
  const line = JSON.stringify({ at: new Date().toISOString(), ...activity, directory, conversation, subagent })
  // Rotation takes a lock. If two hooks both rotated the log, the second would overwrite the full log with a single
  // line.
  if (isFull(auditFile(), ROTATE_BYTES))
    await withLock(auditFile(), () => appendRotating(auditFile(), line, ROTATE_BYTES))
  else appendRotating(auditFile(), line, Infinity)
  return {}
}
