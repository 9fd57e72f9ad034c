// What the link does for a script: send its notice, or ask its question.
import * as v from 'valibot'
import { Body, Context, count, type Decision, Id, limits, Time, Urgency } from '#protocol'
import { findDesktop } from '../desktop/desktop.ts'
import { notPaired } from '../machine/words.ts'
import { Problem } from '../system/problem.ts'
import { callerEnvironment } from './environment.ts'
import type { Link } from './link.ts'
import { bodyOf, type Call, type Routes } from './server.ts'
import { toWire, type WireError } from './wire.ts'
import { words } from './words.ts'

const source = {
  conversation: v.string(),
  root: v.optional(v.string()),
  context: Context,
  body: Body,
  env: v.pipe(v.record(v.string(), v.optional(v.string())), v.transform(callerEnvironment)),
  patienceMs: count(),
}

const NoticeCall = v.object({ ...source, id: Id, urgency: Urgency, at: Time })
export type NoticeCall = v.InferInput<typeof NoticeCall>

/** `key` is random, and `since` is on the steady clock. Both stay the same when the script has to ask again. */
const QuestionCall = v.object({ ...source, key: Id, since: Time, timeoutMs: count(limits.requestMs) })
export type QuestionCall = v.InferInput<typeof QuestionCall>

/** Without `queued`, the relay has the notice, or the desktop of a machine that is not paired has shown it. */
export type NoticeResult = { error?: WireError; queued?: WireError | undefined }

/** If it has neither an error nor a decision, nobody answered in time. */
export type QuestionResult = { error?: WireError; decision?: Decision }

export function scriptRoutes(link: Link): Routes {
  const route =
    <Input>(
      schema: v.GenericSchema<unknown, Input>,
      handle: (link: Link, input: Input, call: Call) => Promise<object>,
    ) =>
    async (call: Call): Promise<string> => {
      call.begin('')
      try {
        const input = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), bodyOf(call))
        if (!input.success) throw new Problem(words.badCall)
        return JSON.stringify(await handle(link, input.output, call))
      } catch (error) {
        return JSON.stringify({ error: toWire(error) })
      }
    }
  return { '/notice': route(NoticeCall, notify), '/question': route(QuestionCall, ask) }
}

async function notify(
  link: Link,
  { env, patienceMs, ...notice }: v.InferOutput<typeof NoticeCall>,
): Promise<NoticeResult> {
  const draft = { ...notice, request: false }
  const isPaired = link.settings.pairing() !== undefined
  const desktop = link.settings.config().desktop && draft.urgency !== 'none' ? await findDesktop(env) : undefined
  const [queued, isShown] = await Promise.all([
    isPaired ? link.notices.send(draft, patienceMs) : undefined,
    desktop?.notify(draft, isPaired ? undefined : patienceMs),
  ])
  if (!isPaired && !isShown) throw desktop ? new Problem(words.notShown) : notPaired()
  return { queued: queued ? toWire(queued) : undefined }
}

async function ask(link: Link, input: v.InferOutput<typeof QuestionCall>, { signal }: Call): Promise<QuestionResult> {
  const { conversation: name, root, context, body, env, key, since, timeoutMs, patienceMs } = input
  const origin = { adapter: '', agent: '', conversation: name, root: root ?? '', pid: 0, attended: false, env }
  // A guard's question belongs to the conversation that it guards.
  const conversation = link.conversations.named(name) ?? (await link.conversations.at(origin))
  link.listen()
  const question = {
    body,
    source: { conversation: name, root, context },
    hidesPrompt: false,
    look: () => 'unknown' as const,
  }
  const { told } = await conversation.ask(
    question,
    { key, since, signal, env },
    // An unpaired machine has no relay to time out on, and asks only on the desktop.
    { timeoutMs, patienceMs: link.settings.pairing() && patienceMs, attended: false, isScript: true },
  )
  if (told.type === 'decided') return { decision: told.decision }
  if (told.type === 'expired' && !told.failure) return {}
  throw told.failure ?? link.health.error() ?? new Problem(words.withdrawn)
}
