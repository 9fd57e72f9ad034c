// HAPI, a peer that also steers Claude Code from a phone: its hub, and its wrapper around the same CLI and mock model.
import { randomUUID } from 'node:crypto'
import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { quote } from '../../apps/hook-client/src/commands/install/command-line.ts'
import { freePort } from '../../test/rigs/listen.ts'
import { repository } from '../../test/rigs/programs.ts'
import { createSandbox, type Sandbox } from '../../test/rigs/sandbox.ts'
import { until } from '../../test/rigs/until.ts'
import type { Figure } from '../measure/figures.ts'
import type { Stage } from '../stage/stage.ts'

/** It is no dependency of the project, so it is installed by hand, where npm keeps caches. */
const FOLDER = 'node_modules/.cache/hapi'
const program = join(repository, FOLDER, 'node_modules/.bin/hapi')

export const hasHapi = existsSync(program)

export const withoutHapi: Figure = {
  what: 'beside HAPI',
  text: `Skipped. Run: npm install --prefix ${FOLDER} --ignore-scripts @twsxtd/hapi@0.30.7`,
}

export type Hub = {
  /** A machine on which the rigs start Claude Code through HAPI's wrapper. */
  openSandbox(stage: Stage): Promise<Sandbox>
  /** The ids of the sessions that are running. */
  sessions(): Promise<string[]>
  send(session: string, text: string): Promise<unknown>
}

export async function startHub(stage: Stage): Promise<Hub> {
  const [port, nowhere] = [await freePort(), `http://127.0.0.1:${await freePort()}`]
  const [origin, accessToken] = [`http://127.0.0.1:${port}`, randomUUID()]
  // Every address that it would reach outside is a dead port on this computer.
  const outside = [
    'HAPI_RELAY_API',
    'HAPI_PUSH_RELAY_URL',
    'HAPI_OFFICIAL_WEB_URL',
    'HTTP_PROXY',
    'HTTPS_PROXY',
    'ALL_PROXY',
  ]
  const envIn = (sandbox: Sandbox): Record<string, string> => ({
    ...Object.fromEntries(outside.map((name) => [name, nowhere])),
    NO_PROXY: '127.0.0.1,localhost',
    HAPI_IOS_PUSH: 'off',
    HAPI_ANDROID_PUSH: 'off',
    HAPI_HOME: join(sandbox.home, '.hapi'),
    HAPI_API_URL: origin,
    HAPI_PUBLIC_URL: origin,
    HAPI_LISTEN_HOST: '127.0.0.1',
    HAPI_LISTEN_PORT: String(port),
    HAPI_CLAUDE_PATH: join(sandbox.bin, 'claude'),
    CLI_API_TOKEN: accessToken,
  })

  async function call<Reply>(path: string, token: string, body?: object): Promise<Reply> {
    const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' }
    const response = await fetch(`${origin}/api/${path}`, {
      method: body ? 'POST' : 'GET',
      headers,
      body: JSON.stringify(body),
    })
    if (!response.ok) throw new Error(`HAPI answered ${path} with ${response.status}: ${await response.text()}`)
    return response.json()
  }

  const home = await stage.own(createSandbox())
  const hub = home.start(program, ['hub', '--no-relay'], { env: envIn(home) })
  const { token } = await until(
    () => `HAPI's hub, which printed:\n${hub.output}`,
    () => call<{ token: string }>('auth', '', { accessToken }).catch(() => undefined),
  )
  return {
    async openSandbox(owner) {
      const sandbox = await owner.own(createSandbox())
      const bin = join(sandbox.dir, 'wrapped')
      const command = ['env', ...Object.entries(envIn(sandbox)).map((pair) => pair.join('=')), program, 'claude']
      mkdirSync(bin)
      writeFileSync(join(bin, 'claude'), `#!/bin/sh\nexec ${command.map(quote).join(' ')} "$@"\n`, { mode: 0o755 })
      return { ...sandbox, bin }
    },
    async sessions() {
      const { sessions } = await call<{ sessions: { id: string; active: boolean }[] }>('sessions', token)
      return sessions.filter(({ active }) => active).map(({ id }) => id)
    },
    send: (session, text) => call(`sessions/${session}/messages`, token, { text }),
  }
}
