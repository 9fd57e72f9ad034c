import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import { startModel } from '../rigs/model.ts'
import { createSandbox, type RunOptions, type Sandbox } from '../rigs/sandbox.ts'

/** Makes the file, and its folders. Returns its path. */
export function put(path: string, content = '', mode = 0o644): string {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, content, { mode })
  return path
}

export const read = (path: string): string => readFileSync(path, 'utf8')

/** A sandbox for one test that changes an agent's settings. */
export async function openWorkshop() {
  const sandbox = await createSandbox()
  onTestFinished(sandbox.stop)
  const settings = join(sandbox.claudeConfig, 'settings.json')
  return {
    sandbox,
    settings,
    /** Runs the client, which must succeed. Resolves to what it printed. */
    async nodbell(args: string[], options?: RunOptions): Promise<string> {
      const { code, stdout, stderr } = await sandbox.nodbell(args, options)
      expect(code, stderr).toBe(0)
      return stdout + stderr
    },
    /** The command of an event's last hook. */
    commandOf: (event: string, file = settings): string => JSON.parse(read(file)).hooks[event].at(-1).hooks[0].command,
    /** An environment in which `claude` is of this version. */
    withClaude(version: string): RunOptions {
      const program = put(join(sandbox.dir, version, 'claude'), `#!/bin/sh\necho '${version} (Claude Code)'\n`, 0o755)
      return { env: { PATH: `${dirname(program)}:${sandbox.env.PATH}` } }
    },
  }
}

/** For a command that starts the real agent, which must find no other API. */
export async function withMockModel(options?: RunOptions): Promise<RunOptions> {
  const model = await startModel()
  onTestFinished(model.stop)
  return { ...options, env: { ANTHROPIC_BASE_URL: model.origin, ...options?.env } }
}

/** The doctor's exit code, and its findings other than `ok`. */
export async function diagnose(sandbox: Sandbox, options?: RunOptions) {
  const { code, stdout } = await sandbox.nodbell(['doctor', '--json'], await withMockModel(options))
  return { code, troubles: JSON.parse(stdout).findings.filter(({ status }: { status: string }) => status !== 'ok') }
}

export const finding = (status: string, check: string, text: string) => ({
  status,
  check,
  message: expect.stringContaining(text),
})
