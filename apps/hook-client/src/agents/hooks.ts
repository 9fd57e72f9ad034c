// What the link does with a hook's call: the adapter says what it means, and the conversation acts on that.
import { hash } from 'node:crypto'
import { type Body, isLive, limits, NodbellError, SECOND } from '#protocol'
import { steadyNow } from '../link/clock.ts'
import type { Link } from '../link/link.ts'
import { bodyOf, type Routes, WrongLink } from '../link/server.ts'
import { log } from '../system/log.ts'
import { describe, Problem } from '../system/problem.ts'
import { identityOf } from '../system/processes.ts'
import { adapters } from './adapters.ts'
import type { Output } from './agent.ts'
import { askUser, explained } from './asking.ts'
import { parseHookInput } from './exchange.ts'
import { decodeCall, type HookCall } from './hook-call.ts'
import { words } from './words.ts'

/** How long a run with no terminal waits for its last notice. A thin hook waits two seconds before it calls again. */
const LAST_NOTICE_MS = 2.5 * SECOND

/**
 * The reply's last line is one digit for the hook's exit code, followed by its output. With code 1, the output is for
 * standard error.
 */
export function hookRoutes(link: Link): Routes {
  return {
    async '/hook'(call) {
      try {
        const hook = decodeCall(bodyOf(call))
        if (hook.env.NODBELL_SECRET !== (process.env.NODBELL_SECRET || undefined)) throw new WrongLink()
        const since = Math.min(hook.since ?? Infinity, steadyNow())
        call.begin(String(since))
        const { stdout = '', stderr } = await handleHook(link, { ...hook, since }, call.signal)
        return stderr ? `1${stderr}` : `0${stdout}`
      } catch (error) {
        if (error instanceof WrongLink) throw error
        // An agent reads a hook's exit code and output as instructions, so a hook fails in silence.
        log(describe(error))
        return '0'
      }
    },
  }
}

export async function handleHook(link: Link, call: HookCall & { since: number }, signal: AbortSignal): Promise<Output> {
  const { agent, pid, parent, env, input } = call
  const adapter = adapters.get(agent)
  if (!adapter) throw new Problem(words.unknownAgent(agent))
  if (Buffer.byteLength(input) > limits.hookInputBytes) throw new NodbellError('too_large')
  const read = await adapter.read(parseHookInput(input), { ...env, NODBELL_SECRET: undefined }, parent)
  if (!read) return {}
  const { origin } = read
  const isUnattended = origin.attended === false
  const mayWait = !isUnattended || link.settings.config()['wait-unattended']
  // A run that a conversation's agent started is part of that conversation's work, so it rings only for a request that
  // can be answered.
  if (isUnattended && !(read.type === 'request' && mayWait) && link.conversations.isOffspring(origin.pid)) return {}

  // The agent does not wait for some hooks, so they can arrive after its conversation has ended.
  const known = link.conversations.named(origin.conversation)
  const mayBeLate = read.type === 'prompt' || read.type === 'settled' || (read.type === 'opened' && isUnattended)
  if (mayBeLate && known?.state.phase === 'ended' && known.origin.pid === origin.pid) return {}

  const conversation = await link.conversations.at(origin)
  // A shell that hands its call over to Node changes the newlines at the end of the input.
  const key = hash('sha256', `${pid} ${identityOf(pid)} ${input.trim()}`)
  if (read.type !== 'closed' && !isLive(conversation.state.phase)) conversation.report({ type: 'opened' })
  const occasion = read.type === 'deferred' ? await read.resolve(conversation) : read
  if (!occasion) return {}
  if (occasion.type === 'request' && mayWait) {
    if (conversation.blocks.redeem(occasion.action)) return occasion.output({ kind: 'allow' })
    const deadline = occasion.action && (await conversation.controls.deadlineOf?.(occasion.action))
    const asked: typeof occasion = { ...occasion, body: { deadline, ...occasion.body } }
    const caller = { key, since: call.since, pid, env, signal }
    const { question, decision } = await askUser(link, conversation, asked, caller, origin.attended)
    return decision ? question.output(decision) : {}
  }

  const explain = (body: Body): Body => explained(link, conversation, { body }).body
  if (occasion.type === 'request') {
    conversation.report({ type: 'notice', body: explain(occasion.body), urgency: 'normal' }, key)
  } else if (occasion.type === 'blocked') {
    conversation.reportBlock(explain(occasion.body), occasion.action, key)
  } else if (occasion.type !== 'prompt') conversation.report(occasion, key)
  else if (link.isShared) conversation.show(explained(link, conversation, occasion), key)
  // Without a running link, nothing could close the card later, so it is sent as a notice.
  else if (!occasion.isRepeat)
    conversation.report({ type: 'notice', body: explain(occasion.body), urgency: 'normal' }, key)

  // Without a running link, nothing could see whether the turn continues, so it counts as over.
  if (!link.isShared && occasion.type === 'stopped') conversation.report({ type: 'settled' })
  const isLast = isUnattended && occasion.type === 'closed'
  return isLast || !link.isShared ? waitUntilSent(link, call.since, isLast) : {}
}

/** A container or a CI job may end with the run, and take the link with it. */
async function waitUntilSent(link: Link, since: number, isEnd: boolean): Promise<Output> {
  const isSent = await link.outbox.drain(Math.max(0, since + LAST_NOTICE_MS - steadyNow()))
  return isSent || !isEnd ? {} : { stderr: `nodbell: ${words.onlyQueued}`, exitCode: 1 }
}
