import type { JSX } from 'preact'
import type { Context } from '#protocol'
import { ago, moment } from '../language/time.ts'
import { useSession } from '../store/session.ts'
import { type StoredEvent, timeOf } from '../store/stored-event.ts'
import { Icon, type IconName } from '../ui/icon.tsx'
import { Exact, Prose } from '../ui/visible.tsx'
import { t } from './words.ts'

/** The machine, by its name in the roster, and the project. */
export function Origin({ machine, project }: { machine: string; project: string | undefined }): JSX.Element {
  return (
    <>
      <bdi>{useSession().store.nameOf(machine)}</bdi>
      {project && (
        <>
          <span class="slash"> / </span>
          <bdi>
            <Prose text={project} />
          </bdi>
        </>
      )}
    </>
  )
}

export function When({ of }: { of: StoredEvent }): JSX.Element {
  const time = timeOf(of)
  // The exact time is worked out only on demand: a first use of Intl would hold up the first card.
  return (
    <time
      dateTime={new Date(time).toISOString()}
      onPointerEnter={(event) => event.currentTarget.setAttribute('title', moment(time))}
    >
      {ago(time, useSession().now.value)}
    </time>
  )
}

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
