import type { JSX } from 'preact'
import { ago, moment } from '../language/time.ts'
import { useSession } from '../store/session.ts'
import { type StoredEvent, timeOf } from '../store/stored-event.ts'
import { Prose } from '../ui/visible.tsx'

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
