// Joins the mods to the link's conversations. A mod belongs to a process, and serves whichever conversation is live there.
import { isLive } from '#protocol'
import type { Conversation } from '../../../link/conversation.ts'
import type { Link } from '../../../link/link.ts'
import type { Routes } from '../../../link/server.ts'
import { createConnections, type Mod } from './connections.ts'
import { modControls } from './controls.ts'

export function serveMods(link: Link): Routes {
  const conversationsIn = (pid: number): Conversation[] =>
    link.conversations.all().filter(({ origin, state }) => origin.pid === pid && isLive(state.phase))

  function tellIfWatched(pid: number, send: Mod['send'] | undefined): void {
    // A mod that misses this is told again when it comes back.
    send?.({ kind: 'watch', isWatched: conversationsIn(pid).some(({ live }) => live.isWatched) }).catch(() => {})
  }

  const connections = createConnections(link.notes, {
    onJoin: tellIfWatched,
    onChange(pid) {
      for (const conversation of conversationsIn(pid)) {
        const { modes, live: { streaming = '', ...usage } = {} } = modOf(conversation)?.facts ?? {}
        conversation.live.setUsage({ ...usage, mode: modes?.at(-1) })
        conversation.live.setStreaming(streaming)
        conversation.tick()
      }
    },
  })

  function modOf({ origin, state }: Conversation): Mod | undefined {
    return link.settings.config().mod && isLive(state.phase) ? connections.of(origin.pid) : undefined
  }

  link.conversations.onAdd((conversation) => {
    if (conversation.origin.adapter !== 'claude') return
    conversation.setControls(
      'mod',
      modControls(conversation, () => modOf(conversation)),
    )
    conversation.live.on('watched', () => tellIfWatched(conversation.origin.pid, modOf(conversation)?.send))
  })
  return connections.routes
}
