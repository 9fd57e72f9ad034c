import { lstatSync, realpathSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, dirname, join } from 'node:path'
import type { Origin } from '../../link/agent.ts'
import { ifThere } from '../../system/processes.ts'

/** The folder that Claude Code makes for one conversation's scratch files, if it is there and is this user's. */
export function temporaryFolderOf({ env, transcript = '', conversation }: Origin): string | undefined {
  const uid = process.getuid?.()
  function inside(base: string): string | undefined {
    const own = join(realpathSync(base), `claude-${uid}`)
    const folder = join(own, basename(dirname(transcript)), conversation)
    const isPlain = dirname(dirname(folder)) === own && realpathSync(folder) === folder
    return isPlain && lstatSync(own).uid === uid ? folder : undefined
  }
  const bases = env.CLAUDE_CODE_TMPDIR ? [env.CLAUDE_CODE_TMPDIR] : [tmpdir(), '/tmp']
  return bases.map((base) => ifThere(() => inside(base))).find(Boolean)
}
