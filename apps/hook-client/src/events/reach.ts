import { type Desktop, findDesktop } from '../desktop/desktop.ts'
import { type Config, loadConfig } from '../machine/config.ts'
import { loadMachine, type Machine } from '../machine/machine.ts'
import { words } from '../machine/words.ts'
import { Problem } from '../system/problem.ts'

/** The ways to reach the user from here. There may be none. */
export interface Reach {
  config: Config
  machine: Machine | undefined
  desktop: Desktop | undefined
}

/** Throws for a damaged file. With `onDamage`, tells it instead, and goes on with what can be read. */
export async function loadReach(onDamage?: (error: unknown) => undefined): Promise<Reach> {
  const [config, machine] = await Promise.all([loadConfig(onDamage), loadMachine().catch(onDamage)])
  return { config, machine, desktop: config.desktop ? await findDesktop() : undefined }
}

export const notPaired = (): Problem => new Problem(words.notPaired)
