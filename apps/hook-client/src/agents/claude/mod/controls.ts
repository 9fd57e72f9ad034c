// What the mod adds to a conversation's controls, for as long as it answers.
import * as v from 'valibot'
import { CommandName, cut, MINUTE, maskSecrets, pause, randomId, revealHidden, SECOND } from '#protocol'
import type { Action, Controls } from '../../../link/agent.ts'
import type { Conversation } from '../../../link/conversation.ts'
import { Refusal } from '../../../link/instructions/handlers.ts'
import { REFUSED } from '../watchers.ts'
import type { Mod } from './connections.ts'
import type { Facts, Order } from './messages.ts'
import { words } from './words.ts'

/**
 * After several blocks, auto mode shows a prompt for this long and then blocks that call too. No event reports the
 * deadline.
 */
const COUNTDOWN_MS = 2 * MINUTE
/** How long a card waits for the mod to tell auto mode's verdict. */
const VERDICT_MS = SECOND
const ASK_AGAIN_MS = MINUTE
const SUMMARY_BYTES = 200
const REASON_BYTES = 2000

const Block = v.object({ decision: v.literal('deny'), reason: v.optional(v.string()) })
const Answered = v.object({ result: v.object({ answers: v.record(v.string(), v.string()) }) })
const Escaped = v.object({ deny: v.pipe(v.string(), v.startsWith(REFUSED)) })

/** Is called after the hooks' controls have been set, and builds on them. */
export function modControls(conversation: Conversation, modNow: () => Mod | undefined): Controls {
  const { activity } = conversation.controls
  let lastKey: number | undefined
  let ownDialogs = 0

  /** Returns the mod, unless Claude Code is refusing its prompts and commands. */
  function speaker(): Mod | undefined {
    const mod = modNow()
    return mod?.facts.isHalted ? undefined : mod
  }

  return {
    // A hung mod's last report may be out of date, so Claude Code's own session file takes precedence.
    activity() {
      const [written = 'unknown', told] = [activity?.(), modNow()?.facts.state]
      return written === 'unknown' && (told === 'busy' || told === 'idle') ? told : written
    },
    lastKey(terminal) {
      const facts = modNow()?.facts
      if (!facts || terminal === undefined || isKey(terminal, facts, ownDialogs > 0)) lastKey = terminal
      else lastKey ??= facts.typedAt
      return lastKey
    },
    hasStarted: (entry) => modNow()?.facts.started.includes(entry) === true,
    get said() {
      return modNow()?.facts.said
    },
    get modes() {
      return modNow()?.facts.modes
    },
    async deadlineOf({ tool, input }) {
      const mod = modNow()
      if (!mod?.facts.modes.includes('auto')) return undefined
      const verdict = await Promise.race([
        order(mod, { kind: 'verdict', tool, input }).catch(() => {}),
        pause(VERDICT_MS),
      ])
      if (!v.is(Block, verdict)) return undefined
      return { inMs: COUNTDOWN_MS, reason: verdict.reason && cut(verdict.reason, REASON_BYTES) }
    },
    get offerPrompt(): Controls['offerPrompt'] {
      const mod = modNow()
      if (!mod) return undefined
      return (summary, signal) => {
        ownDialogs++
        return offerPrompt(mod, summary, signal).finally(() => ownDialogs--)
      }
    },
    get say(): Controls['say'] {
      const mod = speaker()
      return mod && ((text) => say(mod, text))
    },
    get stop(): Controls['stop'] {
      // Once the main agent has stopped, only its subagents are left to stop.
      const { stop } = conversation.state
      const mod = stop && stop.waitsFor !== 'subagent' ? undefined : modNow()
      return mod && (async () => void (await order(mod, { kind: 'stop' }, 'too_late')))
    },
    get commands(): Controls['commands'] {
      const mod = speaker()
      if (!mod) return undefined
      const run = (name: CommandName) => async (): Promise<void> => void (await order(mod, { kind: 'command', name }))
      return Object.fromEntries(CommandName.options.map((name) => [name, run(name)]))
    },
    get retry(): Controls['retry'] {
      const mod = speaker()
      // An organisation's policy that hides the hooks' events from the mod also keeps the mod from changing a verdict.
      return mod?.facts.hearsHooks ? (action, summary, withinMs) => retry(mod, action, summary, withinMs) : undefined
    },
  }
}

async function order(
  mod: Mod,
  given: Order,
  refusal: 'agent_refused' | 'too_late' = 'agent_refused',
): Promise<unknown> {
  const { value, error } = await mod.send(given)
  if (error !== undefined) throw new Refusal(refusal)
  return value
}

/**
 * Whether the terminal's access time was set by a key, and not by a focus or mouse report. The mod gets no key events
 * while a dialog is open, so all input counts then. Its own dialog is the exception, because any key that matters
 * closes that one.
 */
function isKey(accessTime: number, facts: Facts, isOwnDialog: boolean): boolean {
  const { typedAt, dialogFrom = Infinity, dialogTo = Infinity } = facts
  // The kernel keeps that time in whole seconds.
  return accessTime <= typedAt + SECOND || (!isOwnDialog && dialogFrom - SECOND <= accessTime && accessTime <= dialogTo)
}

/** Claude Code rejects a mod's prompt that begins with a slash, so such a first word is put in backticks. */
async function say(mod: Mod, text: string): Promise<void> {
  await order(mod, { kind: 'say', text: text.replace(/^\s*(\/\S*)/, '`$1`') })
}

async function retry(mod: Mod, { tool, input }: Action, summary: string, withinMs: number): Promise<void> {
  await order(mod, { kind: 'escalate', tool, input, until: Date.now() + withinMs })
  const call = `${tool} call that auto mode blocked (${JSON.stringify(cut(summary, SUMMARY_BYTES))})`
  await say(mod, `I allow the ${call}, this one time. Make exactly that call again, with nothing changed.`)
}

/** Rejects where the dialog cannot be shown, as when the user's settings forbid the tool for questions. */
async function offerPrompt(mod: Mod, summary: string, signal: AbortSignal): Promise<boolean> {
  const dialog = randomId()
  const question = {
    header: 'nodbell',
    question: words.asks(revealHidden(cut(maskSecrets(summary).replace(/\s+/g, ' '), SUMMARY_BYTES))),
    multiSelect: false,
    options: [
      { label: words.here, description: words.hereMeans },
      { label: words.later, description: words.laterMeans },
    ],
  }
  signal.addEventListener('abort', () => mod.send({ kind: 'withdraw', dialog }).catch(() => {}))
  for (;;) {
    const outcome = await order(mod, { kind: 'ask', dialog, question })
    if (signal.aborted) return false
    if (v.is(Escaped, outcome)) return true
    if (!Object.values(v.parse(Answered, outcome).result.answers).includes(words.later)) return true
    await pause(ASK_AGAIN_MS, signal)
  }
}
