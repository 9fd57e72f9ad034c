// A computer with the client paired and installed.
import { join } from 'node:path'
import type { Connection } from '#protocol'
import { type PairOptions, pairMachine } from '../../test/rigs/machine.ts'
import { createSandbox, type Sandbox } from '../../test/rigs/sandbox.ts'
import type { Stage } from './stage.ts'

export type Desk = Sandbox & {
  /** What the agent's settings start. */
  launcher: string
}

/** What an interactive agent gives its hooks, with this process standing in for it. */
export const asAgent = { CLAUDE_CODE_SESSION_ATTENDED: '1', CLAUDE_PID: String(process.pid) }

export async function openDesk(
  stage: Stage,
  phone: Connection,
  options?: PairOptions & { mod?: boolean },
): Promise<Desk> {
  const sandbox = await stage.own(createSandbox())
  if (options?.mod === false) await sandbox.nodbell(['config', 'set', 'mod', 'off'])
  await pairMachine(sandbox, phone, { install: true, ...options })
  return { ...sandbox, launcher: join(sandbox.nodbellHome, 'bin/nodbell') }
}
