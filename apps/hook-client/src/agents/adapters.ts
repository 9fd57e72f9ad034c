import type { Adapter } from './agent.ts'

/** By the name that `hook --agent` takes. */
export const adapters: Record<string, () => Promise<{ read: Adapter }>> = {
  claude: () => import('./claude/adapter.ts'),
  codex: () => import('./codex/adapter.ts'),
  gemini: () => import('./gemini/adapter.ts'),
}
