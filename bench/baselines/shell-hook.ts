import { symlink } from 'node:fs/promises'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { type Listening, listen } from '../../test/rigs/listen.ts'
import { program } from '../../test/rigs/programs.ts'
import type { Sandbox } from '../../test/rigs/sandbox.ts'

/** A server that takes anything at once, so that the shell hook is as quick as it can be. */
export const startSink = (): Promise<Listening> =>
  listen(createServer((request, response) => request.resume().on('end', () => response.end())))

/** The words of the hook's command, but for the URL, and a name that gives jq's version: 1.6 starts far slower than 1.8. */
export async function shellHookIn(sandbox: Sandbox): Promise<{ words: string[]; name: string }> {
  for (const name of ['jq', 'curl'] as const) await symlink(program(name), join(sandbox.bin, name))
  const jq = (await sandbox.run('jq', ['--version'])).stdout.trim()
  return { words: ['bash', fileURLToPath(new URL('hook.sh', import.meta.url))], name: `bash, ${jq} and curl` }
}
