import type { JSX } from 'preact'
import type { Usage } from '#protocol'
import { lookUp } from '../language/language.ts'
import { Prose } from '../ui/visible.tsx'
import { t } from './words.ts'

/** The model, the mode, the context that is used and the cost, as far as each is known. */
export function UsageLine({ usage }: { usage: Usage | undefined }): JSX.Element | null {
  const text = usageText(usage)
  if (!text) return null
  return (
    <small class="usage">
      <Prose text={text} />
    </small>
  )
}

function usageText({ model, mode, contextTokens, contextWindow, costUsd }: Usage = {}): string {
  const context =
    contextTokens !== undefined &&
    t.context(
      contextWindow ? `${Math.round((100 * contextTokens) / contextWindow)}%` : `${Math.ceil(contextTokens / 1000)}k`,
    )
  const cost = costUsd !== undefined && `$${costUsd.toFixed(2)}`
  return [model, lookUp(t.modes, mode) ?? mode, context, cost].filter(Boolean).join(' · ')
}
