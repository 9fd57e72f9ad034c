import type { JSX } from 'preact'
import type { Context } from '#protocol'
import { Icon, type IconName } from '../ui/icon.tsx'
import { Exact } from '../ui/visible.tsx'
import { t } from './words.ts'

export function Facts({ context }: { context: Context }): JSX.Element {
  return (
    <>
      <Fact icon="agent" label={t.context.agent} text={context.agent} />
      <Fact icon="agent" label={t.context.subagent} text={context.subagent} />
      <Fact icon="branch" label={t.context.branch} text={context.branch} />
      <Fact icon="window" label={t.context.tmux} text={context.tmux} />
      <Fact icon="machine" label={t.context.host} text={context.host} />
    </>
  )
}

export function Fact({
  icon,
  label,
  text,
}: {
  icon: IconName
  label: string
  text: string | undefined
}): JSX.Element | null {
  if (!text) return null
  return (
    <span class="fact" title={label}>
      <Icon name={icon} />
      <span class="spoken">{label} </span>
      <bdi>
        <Exact text={text} />
      </bdi>
    </span>
  )
}
