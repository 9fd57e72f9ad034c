// What gives a sandbox a desktop.
import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Sandbox } from '../rigs/sandbox.ts'

/** A session whose daemon plays the sounds, so that the client starts no player. */
export const onScreen = { WAYLAND_DISPLAY: 'test', XDG_CURRENT_DESKTOP: 'GNOME' }

export type Call = { args: string[]; env: Record<string, string> }

/** Puts a program on the sandbox's PATH that records its calls and then runs `then`. Resolves to a reader of the calls. */
export async function fakeProgram(sandbox: Sandbox, name: string, then = ''): Promise<() => Promise<Call[]>> {
  const record = join(sandbox.dir, `${name}.calls`)
  const script = `#!/usr/bin/env node
    const args = process.argv.slice(2)
    require('node:fs').appendFileSync(${JSON.stringify(record)}, JSON.stringify({ args, env: process.env }) + '\\n')
    ${then}`
  await writeFile(record, '')
  await writeFile(join(sandbox.bin, name), script, { mode: 0o755 })
  return async () => (await readFile(record, 'utf8')).split('\n').flatMap((line) => (line ? JSON.parse(line) : []))
}
