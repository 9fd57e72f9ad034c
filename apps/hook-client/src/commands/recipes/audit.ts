import { join } from 'node:path'
import { readActivity, readScene } from '../../agents/claude/recipes.ts'
import { appendRotating } from '../../system/log.ts'
import { stateDir } from '../../system/paths.ts'
import type { RunRecipe } from './recipe.ts'

const ROTATE_BYTES = 10 * 1024 * 1024

export const auditFile = (): string => join(stateDir(), 'audit.jsonl')

export const run: RunRecipe = async (json) => {
  const { origin, directory } = readScene(json)
  const { conversation, subagent } = origin
  const activity = readActivity(json)
  if (activity)
    appendRotating(
      auditFile(),
      JSON.stringify({ at: new Date().toISOString(), ...activity, directory, conversation, subagent }),
      ROTATE_BYTES,
    )
  return {}
}
