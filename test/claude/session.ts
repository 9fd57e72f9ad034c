// What the tests of the real Claude Code share: a paired machine, a terminal, and a phone in memory that steers it.
import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { type Desk, openDesk, type Services } from '../hook/desk.ts'
import { type Reader, readerOf } from '../remote/phone.ts'
import { type ClaudeOptions, type ClaudeTerminal, claudeIn } from '../rigs/claude.ts'
import { type Card, type KnownStatus, waitForCard, waitForStatus } from '../rigs/machine.ts'
import { type Model, startModel } from '../rigs/model.ts'
import { until } from '../rigs/until.ts'

export interface Setting extends ClaudeOptions {
  /** Whether the mod is installed, and is expected to answer. */
  mod?: boolean
  settings?: object
  /** Runs after `install`, and before Claude Code starts. */
  prepare?(desk: Desk): unknown
}

export interface Session extends Desk {
  model: Model
  claude: ClaudeTerminal
  remote: Reader
  /** Waits for a status like this of a conversation that has not ended. */
  status(wanted: (status: KnownStatus) => unknown): Promise<KnownStatus>
  /** Waits for a card whose preview has this text. */
  card(text: string): Promise<Card>
  say(text: string): Promise<string>
  file(name: string): string
  waitForFile(name: string): Promise<unknown>
}

export async function openSession(services: Services, setting: Setting = {}): Promise<Session> {
  const { mod = true, settings = {}, prepare, ...options } = setting
  const desk = await openDesk(services)
  const { sandbox, phone } = desk
  const model = await startModel()
  onTestFinished(model.stop)
  writeFileSync(join(sandbox.claudeConfig, 'settings.json'), JSON.stringify(settings))
  if (!mod) await sandbox.nodbell(['config', 'set', 'mod', 'off'])
  await sandbox.nodbell(['install'])
  await prepare?.(desk)
  const claude = await claudeIn(sandbox, model).open(options)
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') console.log((await claude.screen()).trimEnd())
  })
  const status: Session['status'] = (wanted) =>
    waitForStatus(phone, (found) => found.state !== 'ended' && wanted(found))
  const remote = readerOf(phone, await status(({ isOnline, saysAs }) => isOnline && (!mod || saysAs === 'user')))
  const file = (name: string): string => join(sandbox.project, name)
  return {
    ...desk,
    model,
    claude,
    remote,
    status,
    file,
    card: (text) => waitForCard(phone, ({ preview }) => preview.text.includes(text)),
    say: (text) => remote.refusalOf({ kind: 'say', text }),
    waitForFile: (name) => until(`the file ${name}`, () => existsSync(file(name))),
  }
}

/** Turns on the guard with which an organisation's policy limits every mod. */
export const MANAGED = ['--managed-settings', JSON.stringify({ permissions: { deny: ['Read(./nothing)'] } })]

/** How the model is told that words are not the user's. */
export const NOT_THE_USER = /Another Claude session|plugin sent a message|NOT USER INPUT/
