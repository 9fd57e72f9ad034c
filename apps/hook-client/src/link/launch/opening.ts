// Starts an agent in tmux, and waits until the link knows its conversation.
import { isLive, pause, SECOND } from '#protocol'
import { realPath } from '../../system/files.ts'
import { log } from '../../system/log.ts'
import { ancestorsOf, isAlive } from '../../system/processes.ts'
import type { Origin } from '../agent.ts'
import { steadyNow } from '../clock.ts'
import type { Conversation } from '../conversation.ts'
import { Refusal } from '../instructions/handlers.ts'
import type { Link } from '../link.ts'
import { words } from '../words.ts'
import type { Launcher } from './launcher.ts'
import { openSession } from './tmux.ts'

const LOOK_MS = 250
/** An agent that has not reported by then is taken to wait for something in its terminal. */
const OPENING_MS = 45 * SECOND

/** Throws a `Refusal` unless the conversation opens. A session with a dialog is left for the user to attach to. */
export async function openInTmux(
  link: Link,
  launcher: Launcher,
  folder: string,
  ended?: Conversation,
): Promise<Conversation> {
  const resumed = ended?.origin.conversation
  // The id is validated, because it came from a hook's input and becomes a command-line argument.
  if (resumed !== undefined && !/^\w[\w-]{0,99}$/.test(resumed)) throw new Refusal('unsupported')
  const command = launcher.command(resumed)
  const { name, pid, screen } = await openSession(folder, command, ended?.origin.env ?? {})
  const before = new Set(link.conversations.all().filter(({ state }) => isLive(state.phase)))
  const isInSession = (each: number): boolean => each === pid || ancestorsOf(each).includes(pid)
  // The terminals of a shared server's conversation are a guess, which may be every terminal of that agent.
  const isShownHere = ({ pid, terminals, root }: Origin): boolean =>
    terminals ? terminals.some(isInSession) && realPath(root) === folder : isInSession(pid)
  const isIt = (each: Conversation): boolean =>
    !before.has(each) && isLive(each.state.phase) && isShownHere(each.origin)

  const waiting = new AbortController()
  if (launcher.find) link.background(launcher.find(link, { pid, folder, resumed }, waiting.signal))
  try {
    for (const giveUpAt = steadyNow() + OPENING_MS; ; await pause(LOOK_MS)) {
      const shown = await screen()
      const conversation = link.conversations.all().find(isIt)
      if (conversation) return conversation
      if (!isAlive(pid)) {
        log(words.agentEnded(command.join(' '), folder))
        throw new Refusal('failed')
      }
      if (launcher.dialog.test(shown) || steadyNow() > giveUpAt) throw new Refusal('needs_terminal', name)
    }
  } finally {
    waiting.abort()
  }
}
