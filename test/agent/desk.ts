// What the tests of the real Codex CLI share: a paired machine, with the hooks as `nodbell install` leaves them.
import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { type Desk, openDesk, type Services } from '../hook/desk.ts'
import { type Codex, startCodex } from '../rigs/codex.ts'
import { type Card, waitForCard } from '../rigs/machine.ts'
import { type Model, startModel } from '../rigs/model.ts'

const options = [
  { label: 'Red', description: 'Warm' },
  { label: 'Blue', description: 'Cool' },
]
export const QUESTIONS: object[] = [{ id: 'colour', header: 'Colour', question: 'Which colour?', options }]

export interface CodexDesk extends Desk {
  model: Model
  codex: Codex
  /** Waits for a card of this kind whose preview has this text. */
  card(kind: string, text?: string): Promise<Card>
  file(name: string): string
}

/** `settings` are further lines of Codex's config.toml. */
export async function codexAtDesk(services: Services, settings?: string): Promise<CodexDesk> {
  const desk = await openDesk(services, { thin: false })
  const model = await startModel()
  const codex = await startCodex(desk.sandbox, model, settings)
  onTestFinished(() => Promise.all([codex.stop(), model.stop()]).then(() => {}))
  await desk.sandbox.nodbell(['install', '--agent', 'codex'])
  return {
    ...desk,
    model,
    codex,
    card: (kind, text = '') =>
      waitForCard(desk.phone, ({ preview }) => preview.kind === kind && preview.text.includes(text)),
    file: (name) => join(desk.sandbox.project, name),
  }
}
