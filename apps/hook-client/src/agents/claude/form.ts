import * as v from 'valibot'
import type { Origin } from '../../link/agent.ts'
import type { Occasion, Output } from '../agent.ts'
import { readForm } from '../form.ts'
import { dialogWatcher } from './watchers.ts'

const Elicitation = v.object({
  mcp_server_name: v.string(),
  message: v.string(),
  mode: v.optional(v.literal('form')),
  requested_schema: v.unknown(),
})

const outputOf = (result: object): Output => ({
  stdout: JSON.stringify({ hookSpecificOutput: { hookEventName: 'Elicitation', ...result } }),
})

export function formDenial(json: unknown): Output | undefined {
  return v.is(Elicitation, json) ? outputOf({ action: 'decline' }) : undefined
}

/**
 * Returns undefined for a request that is not a form, such as a link to open. The terminal shows that one, and the
 * Notification hook rings for it.
 */
export function readElicitation(json: unknown, origin: Origin): Occasion | undefined {
  const parsed = v.safeParse(Elicitation, json)
  if (!parsed.success) return undefined
  const { mcp_server_name: server, message, requested_schema } = parsed.output
  const dialog = dialogWatcher(origin, 'to come')
  const { body, content } = readForm(server, message, requested_schema)
  if (body.incomplete === 'fields') return { origin, type: 'prompt', body, look: dialog }
  return {
    origin,
    type: 'request',
    body,
    hidesPrompt: true,
    look: (prompt) => (prompt === 'showing' ? dialog() : 'unknown'),
    output: (decision) =>
      outputOf(
        decision.kind === 'fill' ? { action: 'accept', content: content(decision.values) } : { action: 'decline' },
      ),
  }
}
