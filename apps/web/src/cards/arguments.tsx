import type { JSX } from 'preact'
import { Exact } from '../ui/visible.tsx'
import { Lines } from './lines.tsx'

export function Arguments({ values }: { values: Record<string, unknown> }): JSX.Element {
  return (
    <dl class="arguments">
      {Object.entries(values).map(([name, value]) => (
        <div key={name}>
          <dt>
            <Exact text={name} />
          </dt>
          <dd>
            <Lines text={typeof value === 'string' && value ? value : JSON.stringify(value, null, 2)} />
          </dd>
        </div>
      ))}
    </dl>
  )
}
