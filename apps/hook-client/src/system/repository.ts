import { existsSync, statSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { readUntrusted } from './regular-file.ts'

/** Each of these files holds one path or one name. */
const readLine = (path: string): string => readUntrusted(path, 8192).trim()

/** The top of the git repository that a folder is in. */
export function repositoryOf(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder
  return dirname(folder) === folder ? undefined : repositoryOf(dirname(folder))
}

/** Read from the files, because starting git would take longer than sending the event. */
export function gitBranch(folder: string): string | undefined {
  const top = repositoryOf(folder)
  if (!top) return undefined
  try {
    const dotGit = join(top, '.git')
    // In a linked worktree, .git is a file that names the real directory.
    const gitDir = statSync(dotGit).isFile() ? resolve(top, readLine(dotGit).replace(/^gitdir: */, '')) : dotGit
    const head = readLine(join(gitDir, 'HEAD'))
    return head.startsWith('ref:') ? head.replace(/^ref: (refs\/heads\/)?/, '') : head.slice(0, 7)
  } catch {
    return undefined
  }
}
