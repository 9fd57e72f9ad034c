// How a script reaches the user: through the link if one runs, and otherwise by itself. It never starts the link that
// hooks will use, because it may be inside an agent's sandbox.
import { type Body, type Decision, type EventDraft, pause, randomId, SECOND } from '#protocol'
import { screenOf } from '../desktop/desktop.ts'
import { readConfig } from '../machine/config-file.ts'
import { readPairing } from '../machine/pairing-file.ts'
import { notPaired } from '../machine/words.ts'
import { Problem } from '../system/problem.ts'
import { onTermination } from '../system/signals.ts'
import { callLink } from './client.ts'
import { steadyNow } from './clock.ts'
import { projectContext, type Source, tmuxWindow } from './draft.ts'
import { callerEnvironment } from './environment.ts'
import type { Attachment } from './files/spool.ts'
import { placeOf } from './place.ts'
import type { NoticeCall, NoticeResult, QuestionCall, QuestionResult } from './script-routes.ts'
import { fromWire, type WireError } from './wire.ts'
import { words } from './words.ts'

/** How long the relay gets before a notice is queued. */
const PATIENCE_MS = 5 * SECOND
/** An upload that is slower than this goes on from the queue. */
const UPLOAD_BYTES_PER_MS = 200
/** Time for a link that has just ended to be replaced, as after an upgrade. */
const SUCCESSOR_MS = SECOND

/** Throws unless there is a phone or a desktop to reach, and the settings can be read. Resolves to whether there is a phone. */
export async function requireUser(): Promise<boolean> {
  const [config, pairing] = [readConfig(), readPairing()]
  if (!pairing && !(config.desktop && screenOf(process.platform, process.env))) throw notPaired()
  return pairing !== undefined
}

/** Where a script's events come from: the project and the tmux window that it runs in. */
export async function scriptSource(conversation: string, root?: string): Promise<Source> {
  return { conversation, root, context: { ...projectContext(root), tmux: await tmuxWindow(process.env) } }
}

/** Resolves to why the notice was only queued, if it was. Throws unless it was sent, queued or shown on the desktop. */
export async function sendNotice(draft: EventDraft, patienceMs: number = PATIENCE_MS): Promise<Error | undefined> {
  const input: NoticeCall = { ...draft, patienceMs, env: callerEnvironment(process.env) }
  const { queued } = await call<NoticeResult>('/notice', input)
  return queued && fromWire(queued)
}

/**
 * As `sendNotice`. It does not go through a running link, which must not read files for a caller that may be inside a
 * sandbox. Throws on a machine that is not paired.
 */
export async function sendWithFiles(draft: EventDraft, attachments: Attachment[]): Promise<Error | undefined> {
  const pairing = readPairing()
  if (!pairing) throw notPaired()
  const [{ spool }, { callAlone }] = await Promise.all([import('./files/spool.ts'), import('./alone.ts')])
  const files = await spool(pairing.id, attachments)
  const patienceMs = files.reduce((sum, { size }) => sum + Math.ceil(size / UPLOAD_BYTES_PER_MS), PATIENCE_MS)
  const input: NoticeCall = {
    ...draft,
    body: { ...draft.body, files },
    patienceMs,
    env: callerEnvironment(process.env),
  }
  const { queued } = resultOf<NoticeResult>(await callAlone('/notice', JSON.stringify(input), undefined))
  return queued && fromWire(queued)
}

export interface Asking {
  timeoutMs: number
  /** How long the relay may be out of reach before the question fails. */
  patienceMs: number
}

/** Resolves to undefined when nobody answered in time. */
export async function askUser(source: Source, body: Body, asking: Asking): Promise<Decision | undefined> {
  const env = callerEnvironment(process.env)
  const input: QuestionCall = { ...source, ...asking, body, env, key: randomId(), since: steadyNow() }
  return (await call<QuestionResult>('/question', input, onTermination(new Problem(words.interrupted)))).decision
}

async function call<Result extends { error?: WireError }>(
  path: string,
  input: object,
  signal?: AbortSignal,
): Promise<Result> {
  const [place, body] = [placeOf(readPairing()?.id), JSON.stringify(input)]
  let hasBegun = false
  const onBegin = (): void => {
    hasBegun = true
  }
  let reply = await callLink(place, path, body, { signal, onBegin })
  if (reply === undefined && hasBegun)
    reply = await pause(SUCCESSOR_MS, signal).then(() => callLink(place, path, body, { signal }))
  signal?.throwIfAborted()
  reply ??= await (await import('./alone.ts')).callAlone(path, body, signal)
  return resultOf(reply)
}

function resultOf<Result extends { error?: WireError }>(reply: string): Result {
  const result: Result = JSON.parse(reply)
  if (result.error) throw fromWire(result.error)
  return result
}
