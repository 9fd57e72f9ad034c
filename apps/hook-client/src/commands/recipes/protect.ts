import { homedir } from 'node:os'
import { basename, resolve } from 'node:path'
import ignore from 'ignore'
import { isEnvFile } from '#risk'
import { blocked, readEditedPath, readScene } from '../../agents/claude/recipes.ts'
import { destinations, within } from '../../risk/path.ts'
import { realPath } from '../../system/files.ts'
import type { RunRecipe } from './recipe.ts'
import { words } from './words.ts'

const LOCK_FILE =
  /\.(lockb?|lockfile|locked)$|[-.]lock\.(json|ya?ml|hcl)$|^(npm-shrinkwrap\.json|go(\.work)?\.sum|package\.resolved|cartfile\.resolved|shrinkwrap\.yaml|pylock(\.[\w-]+)?\.toml|cabal\.project\.freeze)$/i

export const run: RunRecipe = async (json, { glob = [] }) => {
  const { origin, directory } = readScene(json)
  const path = readEditedPath(json)
  const reason = whyProtected(path, directory, origin.root, glob)
  return reason ? blocked(words.protected(path, reason)) : {}
}

/** Checks both the path as given and its real path, so that a symbolic link to or from a protected file is caught. */
export function whyProtected(path: string, directory: string, root: string, globs: string[]): string | undefined {
  const reasons = [
    ...destinations(path, directory).map((target) => reasonFor(target, realPath(root), globs)),
    reasonFor(resolve(directory, path), resolve(root), globs),
  ]
  return reasons.find(Boolean)
}

function reasonFor(file: string, root: string, globs: string[]): string | undefined {
  const fromTop = file.slice(1)
  const inner = within(root, file) ?? fromTop
  if (isEnvFile(basename(file))) return words.isEnvFile
  if (LOCK_FILE.test(basename(file))) return words.isLockFile
  if (/(^|\/)\.git(\/|$)/i.test(inner)) return words.isGit

  // As in .gitignore, from the project's root. One that starts with / or ~/ may also mean the whole path.
  const patterns = globs.map((glob) =>
    glob.replace(/^(!?)~\//, (_, not) => `${not}${realPath(homedir())}/`).replace(/^(!?)\.\//, '$1/'),
  )
  const matches = (list: string[], name: string): boolean =>
    name !== '' && ignore({ allowRelativePaths: true }).add(list).ignores(name)
  return matches(patterns, inner) ||
    matches(
      patterns.filter((pattern) => /^[/!]/.test(pattern)),
      fromTop,
    )
    ? words.isListed
    : undefined
}
