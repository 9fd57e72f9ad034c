import type { JSX } from 'preact'
import { useMemo } from 'preact/hooks'
import type { Body, Decision } from '#protocol'
import { commandFlags } from '#risk'
import { Flags } from './flags.tsx'
import { Inputs } from './inputs.tsx'
import { Lines } from './lines.tsx'
import { RuleText } from './rule-text.tsx'
import { Text } from './text.tsx'

interface GivenProps {
  id: string
  decision: Decision
  body: Body
  /** The card's own inputs hold what this device had typed, so the answer needs inputs of its own. */
  isDraftShown: boolean
}

/** What an answer said, beyond yes or no. */
export function Given({ id, decision, body: { subject, rules = [] }, isDraftShown }: GivenProps): JSX.Element {
  const command = decision.kind === 'allow' ? decision.command : undefined
  const flags = useMemo(() => (command ? commandFlags(command) : []), [command])
  const isFilled = decision.kind === 'choose' || decision.kind === 'fill'
  return (
    <div class="given">
      {decision.kind === 'deny' && <Text text={decision.reason} />}
      {decision.kind === 'reply' && <Text text={decision.text} />}
      <Flags flags={flags} />
      {command && <Lines text={command} />}
      {decision.kind === 'allow' &&
        rules.map((rule, at) => decision.rules?.includes(at) && <RuleText key={at} rule={rule} />)}
      {isDraftShown && isFilled && (subject.kind === 'questions' || subject.kind === 'form') && (
        <Inputs id={`${id}-given`} subject={subject} given={decision} />
      )}
    </div>
  )
}
