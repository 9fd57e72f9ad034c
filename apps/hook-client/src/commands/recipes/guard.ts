import { dangersOf } from '#risk'
import { blocked, readCommand } from '../../agents/claude/recipes.ts'
import type { RunRecipe } from './recipe.ts'
import { words } from './words.ts'

export const run: RunRecipe = async (json, { ask }) => {
  const call = readCommand(json)
  const dangers = dangersOf(call?.command ?? '')
  if (dangers.length === 0) return {}
  const reason = words.guarded(dangers.map((flag) => words.danger[flag]))
  if (!ask) return blocked(`${reason} ${words.leaveToUser}`)
  return (await import('./guard-ask.ts')).askToRun(json, reason)
}
