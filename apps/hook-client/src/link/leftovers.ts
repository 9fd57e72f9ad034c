// Removes the temporary files that a killed link, or a killed command, has left behind.
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { storeFolders } from '../machine/store.ts'
import { removeOldDrafts } from '../system/files.ts'
import { ifThere } from '../system/processes.ts'
import { sweepSpool } from './files/spool.ts'
import type { Place } from './place.ts'

/** The link's folder for files that it needs only while it runs. No other process uses it. */
export const scratchFolder = ({ notes }: Place): string => join(notes, 'scratch')

/** For a link that is starting. It never throws, and what it cannot remove is left to the next link. */
export function clearLeftovers(place: Place, machine: string | undefined): void {
  ifThere(() => rmSync(scratchFolder(place), { recursive: true, force: true }))
  ifThere(() => removeOldDrafts(place.folder))
  if (!machine) return
  ifThere(() => sweepSpool(machine))
  for (const folder of storeFolders(machine)) ifThere(() => removeOldDrafts(folder))
}
