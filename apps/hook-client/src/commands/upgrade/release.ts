// A release is the files of "npm run release", at an address or in a folder.
import { createHash } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { download } from '../../machine/download.ts'
import { Problem } from '../../system/problem.ts'
import { words } from './words.ts'

/** The file whose name matches, once it has passed its checksum. */
export async function fetchFromRelease(release: string, name: RegExp): Promise<Buffer> {
  const sums = [...(await fetchFile(release, 'SHA256SUMS')).toString().matchAll(/^([\da-f]{64}) [ *]([\w.-]+)\r?$/gm)]
  const [, wanted, file] = sums.find(([, , listed = '']) => name.test(listed)) ?? []
  if (!file) throw new Problem(words.notInRelease(release))
  const content = await fetchFile(release, file)
  if (createHash('sha256').update(content).digest('hex') !== wanted) throw new Problem(words.badChecksum(file))
  return content
}

export async function fetchFile(place: string, name?: string): Promise<Buffer> {
  const isRemote = URL.canParse(place)
  const path = !name ? place : isRemote ? `${place.replace(/\/$/, '')}/${name}` : join(place, name)
  try {
    return await (isRemote ? download(new URL(path)) : readFile(path))
  } catch (error) {
    throw new Problem(words.cannotGet(path, (error as Error).message))
  }
}
