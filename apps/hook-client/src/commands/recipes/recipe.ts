import type { Output } from '../../agents/agent.ts'
import { UsageProblem } from '../../system/problem.ts'
import { words } from './words.ts'

/** A recipe's options. They are kept in its hook's command line, so that a shared project's settings hold all of it. */
export interface Choices {
  ask?: boolean
  glob?: string[]
  text?: string[]
  file?: string[]
  command?: string[]
}

export type RunRecipe = (json: unknown, choices: Choices) => Promise<Output>

interface Recipe {
  takes: (keyof Choices)[]
  /** Whether it is there to block, and so also blocks when it fails. */
  blocks: boolean
  load(): Promise<{ run: RunRecipe }>
}

export const recipes = {
  guard: { takes: ['ask'], blocks: true, load: () => import('./guard.ts') },
  protect: { takes: ['glob'], blocks: true, load: () => import('./protect.ts') },
  format: { takes: [], blocks: false, load: () => import('./format.ts') },
  remind: { takes: ['text', 'file', 'command'], blocks: false, load: () => import('./remind.ts') },
  audit: { takes: [], blocks: false, load: () => import('./audit.ts') },
} satisfies Record<string, Recipe>

export type RecipeName = keyof typeof recipes
export const recipeNames = Object.keys(recipes) as RecipeName[]

export function parseRecipe(typed = ''): RecipeName {
  const name = recipeNames.find((known) => known === typed.trim().toLowerCase())
  if (!name) throw new UsageProblem(words.unknownRecipe(typed, recipeNames.join(', ')))
  return name
}
