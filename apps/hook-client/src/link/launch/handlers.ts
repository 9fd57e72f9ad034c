// The instructions that start an agent. They work only in the folders of `start-in`.
import { hostname } from 'node:os'
import { HOUR, isLive, limits, pause, SECOND } from '#protocol'
import { takeTurns } from '../../system/turns.ts'
import { restrictionOn } from '../abilities.ts'
import type { Conversation } from '../conversation.ts'
import { type Errand, type Handlers, Refusal } from '../instructions/handlers.ts'
import { speak } from '../instructions/steering.ts'
import type { Link } from '../link.ts'
import { allowedFolder, listFolders } from './folders.ts'
import type { Launcher } from './launcher.ts'

/**
 * How long to wait for the mod or the shared server, which connects just after the hooks. Through it, the task arrives
 * as the user's own words and not as a note.
 */
const VOICE_MS = 3 * SECOND
const LOOK_MS = 50
/** A task that the agent has not taken by then stays queued in its conversation. */
const TAKING_MS = 10 * SECOND

export function launchHandlers(
  link: Link,
  launchers: ReadonlyMap<string, Launcher>,
): Handlers<'folders' | 'start' | 'resume'> {
  const { settings, notes, conversations } = link
  const resuming = new Set<Conversation>()
  // Agents are started one at a time. A shared server does not say which terminal shows which conversation, so two
  // concurrent starts could be confused.
  const opening = takeTurns(limits.startsPerHour, () => new Refusal('too_many'))

  conversations.onAdd((conversation) => {
    if (!launchers.has(conversation.origin.adapter)) return
    conversation.setControls('launch', {
      get resumesIn() {
        return conversation.origin.root
      },
    })
  })

  /** Starts are saved, so that the limit also holds across a restart of the link. */
  function countStart(): void {
    const recent = (notes.read<number[]>('link', 'starts') ?? []).filter((at) => Math.abs(Date.now() - at) < HOUR)
    if (recent.length >= limits.startsPerHour) throw new Refusal('too_many')
    notes.write('link', 'starts', [...recent, Date.now()])
  }

  async function open(errand: Errand, agent: string, path: string, ended?: Conversation): Promise<Conversation> {
    const restriction = restrictionOn('replies', settings)
    if (restriction) throw new Refusal(restriction)
    const [folder, launcher] = [allowedFolder(settings.config()['start-in'], path), launchers.get(agent)]
    if (!folder) throw new Refusal('forbidden_path')
    if (!launcher) throw new Refusal('unsupported')
    countStart()
    errand.queued()
    return opening(async () => (await import('./opening.ts')).openInTmux(link, launcher, folder, ended))
  }

  return {
    async folders() {
      const folders = await listFolders(settings.config()['start-in'])
      const agents = [...launchers].flatMap(([name, launcher]) =>
        folders.length > 0 && launcher.isSetUp() ? { name, title: launcher.title } : [],
      )
      return { host: hostname(), folders, agents, passkey: settings.pairing()?.passkey }
    },
    async start({ folder, agent, text }, errand) {
      if (!text.trim()) throw new Refusal('unsupported')
      const conversation = await open(errand, agent, folder)
      for (let waitedMs = 0; waitedMs < VOICE_MS && !conversation.controls.say; waitedMs += LOOK_MS) {
        if (isLive(conversation.state.phase)) await pause(LOOK_MS)
      }
      await Promise.race([speak(link, conversation, errand, { text }), pause(TAKING_MS)])
      return { conversation: (await conversation.thread) as string }
    },
    async resume(_, errand) {
      const conversation = errand.conversation('resume')
      if (resuming.has(conversation)) throw new Refusal('too_many')
      resuming.add(conversation)
      const { adapter, root } = conversation.origin
      await open(errand, adapter, root, conversation).finally(() => resuming.delete(conversation))
      return {}
    },
  }
}
