import type { JSX } from 'preact'
import type { Subject } from '#protocol'
import { lookUp } from '../language/language.ts'
import { duration } from '../language/time.ts'
import { useSession } from '../store/session.ts'
import type { StoredEvent } from '../store/stored-event.ts'
import { Fact, Facts } from './facts.tsx'
import { names } from './kind-words.ts'
import { Origin, When } from './origin.tsx'
import { t } from './words.ts'

interface CardHeadProps {
  event: StoredEvent
  subject: Subject | undefined
  tool: JSX.Element | false | undefined
}

export function CardHead({ event, subject, tool }: CardHeadProps): JSX.Element {
  const { preview } = event
  const kind = subject?.kind === 'file' ? t.fileActions[subject.action] : lookUp(names.kinds, preview.kind)
  const label = (
    <strong class="kind" data-kind={preview.kind}>
      {kind ?? t.card.other}
    </strong>
  )
  // A conversation's screen says once where all of its cards come from.
  const isNested = useSession().route.value.screen === 'conversation'
  // A request needs its room for what it asks. Its conversation names the agent.
  const isAsking = preview.request && preview.urgency === 'high'
  const { subagent } = preview.context
  return (
    <header>
      <div class="card-title">
        <h2 id={`head-${event.id}`}>
          {isNested ? label : <Origin machine={event.machine} project={preview.context.project} />}
        </h2>
        <a href={`#/event/${event.id}`} class="when">
          <When of={event} />
        </a>
        {tool}
      </div>
      <p class="facts">
        {!isNested && label}
        {subject?.kind === 'finished' && subject.durationMs !== undefined && (
          <Fact icon="clock" label={t.card.took} text={duration(subject.durationMs)} />
        )}
        <Facts
          context={isNested ? { subagent } : isAsking ? { ...preview.context, agent: undefined } : preview.context}
        />
        {preview.late && <span>{t.card.late}</span>}
      </p>
    </header>
  )
}
