import { spawnSync } from 'node:child_process'
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { readPairing } from '../../machine/pairing-file.ts'
import { machineStateDir } from '../../machine/store.ts'
import { stateDir } from '../../system/paths.ts'
import { ifThere } from '../../system/processes.ts'
import { launcherFile } from './command-line.ts'

/** Runs after the installed client has been replaced by another version. */
export function takeOver(): void {
  // The hooks of 0.1.0 left marker files for each other here, and in the machine's own folder.
  rmSync(join(stateDir(), 'conversations'), { recursive: true, force: true })
  const pairing = ifThere(readPairing)
  if (!pairing) return
  for (const name of ['sending', 'retrying']) rmSync(join(machineStateDir(pairing.id), name), { force: true })
  // The link sends what the old client has queued, and tells the relay the new version. If it cannot start now, it
  // logs why, and the next hook tries again.
  spawnSync(launcherFile(), ['link', '--start'], { stdio: 'ignore' })
}
