import { commandFlags } from '#risk'
import { blocked, readCommand } from '../../agents/claude/recipes.ts'
import type { RunRecipe } from './recipe.ts'
import { words } from './words.ts'

/** `sudo` and `secrets` are left to the agent's own prompt: alone, they destroy nothing. */
const DESTRUCTIVE = [
  'recursive_delete',
  'force_push',
  'discards_work',
  'download_to_shell',
  'disk_write',
  'unreadable',
] as const

export const run: RunRecipe = async (json, { ask }) => {
  const call = readCommand(json)
  const flags = commandFlags(call?.command ?? '')
  const dangers = DESTRUCTIVE.filter((flag) => flags.includes(flag))
  if (dangers.length === 0) return {}
  const reason = words.guarded(dangers.map((flag) => words.danger[flag]))
  if (!ask) return blocked(`${reason} ${words.leaveToUser}`)
  return (await import('./guard-ask.ts')).askToRun(json, reason)
}
