import type { JSX } from 'preact'
import { common } from '../language/words.ts'
import { Problem } from '../ui/action.tsx'
import type { Loading } from './use-result.ts'
import { t } from './words.ts'

/** What stands in for a result that is not here: that it is on its way, or why it failed. */
export function Pending({ of: { result, failure, reload } }: { of: Loading<unknown> }): JSX.Element | null {
  if (!failure) return result === undefined ? <small role="status">{t.asking}</small> : null
  return (
    <div class="stack tight">
      <Problem of={failure} />
      <button type="button" class="quiet" onClick={reload}>
        {common.retry}
      </button>
    </div>
  )
}
