// The folders in which a device may start an agent. Every path is checked after resolving its symbolic links.
import { realpathSync, statSync } from 'node:fs'
import { readdir, stat } from 'node:fs/promises'
import { isAbsolute, join } from 'node:path'
import type { ResultOf } from '#protocol'
import { within } from '../../risk/path.ts'
import { ifThere } from '../../system/processes.ts'

const MOST_PROJECTS = 200

const resolved = (path: string): string | undefined =>
  ifThere(() => (isAbsolute(path) && statSync(path).isDirectory() ? realpathSync.native(path) : undefined))

/** Returns the folder's real path, if that is one of the allowed folders or inside one. */
export function allowedFolder(allowed: string[], path: string): string | undefined {
  const folder = allowed.length > 0 ? resolved(path) : undefined
  return folder && allowed.flatMap((each) => resolved(each) ?? []).some((top) => within(top, folder) !== undefined)
    ? folder
    : undefined
}

/** Lists each allowed folder that exists, and the projects in it, most recently changed first. */
export function listFolders(allowed: string[]): Promise<ResultOf<'folders'>['folders']> {
  const tops = [...new Set(allowed.flatMap((each) => resolved(each) ?? []))]
  return Promise.all(tops.map(async (path) => ({ path, projects: await projectsIn(path, allowed) })))
}

async function projectsIn(folder: string, allowed: string[]): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => [])
  const paths = entries
    .filter(
      (entry) => entry.isDirectory() || (entry.isSymbolicLink() && allowedFolder(allowed, join(folder, entry.name))),
    )
    .flatMap(({ name }) => (name.startsWith('.') ? [] : join(folder, name)))
  const dated = await Promise.all(
    paths.map(async (path) => ({ path, at: (await stat(path).catch(() => {}))?.mtimeMs ?? 0 })),
  )
  return dated
    .sort((a, b) => b.at - a.at)
    .slice(0, MOST_PROJECTS)
    .map(({ path }) => path)
}
