// Finds conversations that no hook has reported. Codex calls no hook when it starts or resumes one, only at the next
// prompt.
import { join } from 'node:path'
import * as v from 'valibot'
import { isLive, pause, SECOND } from '#protocol'
import type { Origin } from '../../../link/agent.ts'
import type { Conversation } from '../../../link/conversation.ts'
import type { Environment } from '../../../link/environment.ts'
import type { Link } from '../../../link/link.ts'
import { list } from '../../../system/files.ts'
import { ifThere } from '../../../system/processes.ts'
import { AGENT, terminalsFor } from '../origin.ts'
import { ThreadInfo } from './schemas.ts'
import { codexHome, serverPid, socketOf } from './socket.ts'

/** Long enough for a terminal to have connected, and for a thread that has ended to have been closed. */
const RETURN_MS = 3 * SECOND
const RETURN_LOOKS = 10

/** The threads that some process of Codex's has open. This is known without connecting to the server. */
export function openThreads(env: Environment): string[] {
  const files = ifThere(() => list(join(codexHome({ env }), 'thread-writer-locks'))) ?? []
  return files.flatMap((file) => /^([\w-]+)\.lock$/.exec(file)?.[1] ?? [])
}

/**
 * Opens that thread's conversation, and resolves to whether it did. The shared server must have it loaded, in `folder`
 * if that is given, and a terminal must be open.
 */
export async function adopt(link: Link, id: string, env: Environment, folder?: string): Promise<boolean> {
  const pid = serverPid({ env }) ?? 0
  const socket = openThreads(env).includes(id) && terminalsFor('').length > 0 && socketOf({ env, pid })
  if (!socket) return false
  const { callOnce } = await import('./client.ts')
  const read = v.safeParse(ThreadInfo, await callOnce(socket, 'thread/read', { threadId: id }).catch(() => {}))
  if (!read.success) return false
  const { status, parentThreadId, cwd: root, path: transcript } = read.output.thread
  if (status.type === 'notLoaded' || parentThreadId || !transcript || root !== (folder ?? root)) return false

  const origin: Origin = {
    ...AGENT,
    conversation: id,
    root,
    pid,
    terminals: terminalsFor(root),
    attended: true,
    transcript,
    env,
  }
  const conversation = await link.conversations.at(origin)
  conversation.report({ type: 'opened' })
  conversation.tick()
  return true
}

/** A restart of the server ends its conversations. This reopens one if its terminal reconnects soon afterwards. */
export async function followReturn(conversation: Conversation, link: Link): Promise<void> {
  for (let looks = 0; looks < RETURN_LOOKS; looks++) {
    await pause(RETURN_MS)
    const { origin, state } = conversation
    if (isLive(state.phase) || (await adopt(link, origin.conversation, origin.env))) return
  }
}
