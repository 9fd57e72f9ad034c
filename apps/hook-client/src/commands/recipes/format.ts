import { spawnSync } from 'node:child_process'
import { basename, delimiter, dirname, resolve } from 'node:path'
import { readEditedPath, readScene } from '../../agents/claude/recipes.ts'
import { within } from '../../risk/path.ts'
import { realPath } from '../../system/files.ts'
import { log } from '../../system/log.ts'
import { repositoryOf } from '../../system/repository.ts'
import { CHILD_MS } from './deadlines.ts'
import { findFormatter } from './formatters.ts'
import type { RunRecipe } from './recipe.ts'
import { words } from './words.ts'

export const run: RunRecipe = async (json) => {
  const { origin, directory } = readScene(json)
  const file = realPath(resolve(directory, readEditedPath(json)))
  const root = realPath(origin.root)
  // An agent that works in one package of a repository uses the formatter at its top.
  const formatter = within(root, file) && findFormatter(file, repositoryOf(root) ?? root)
  if (!formatter) return {}

  // Formatters written in JavaScript look for Node on the PATH, and rustup would fetch a missing toolchain.
  const env = {
    ...process.env,
    PATH: [process.env.PATH, dirname(process.execPath)].filter(Boolean).join(delimiter),
    RUSTUP_AUTO_INSTALL: '0',
  }
  const { program, args, cwd } = formatter
  const { status, error } = spawnSync(program, args, {
    cwd,
    env,
    stdio: 'ignore',
    timeout: CHILD_MS,
    killSignal: 'SIGKILL',
  })
  // A failure is only logged, because a file often does not parse halfway through a change.
  if (status !== 0) log(`format: ${words.commandFailed(basename(program), error?.message ?? String(status))}`)
  return {}
}
