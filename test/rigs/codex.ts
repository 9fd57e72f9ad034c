// The real Codex CLI, at the version pinned in package.json, in a sandbox and on the mock model.
import { randomUUID } from 'node:crypto'
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { type Dialect, type Heard, speak } from './dialect.ts'
import { type Model, type ToolCall, tool } from './model.ts'
import type { Result } from './process.ts'
import { repository } from './programs.ts'
import type { Sandbox } from './sandbox.ts'
import { openTerminal } from './terminal.ts'
import { type AgentTerminal, pressUntil, withSubmit } from './typing.ts'

/** A command that the model wants to run outside Codex's sandbox, which is what makes Codex ask. */
export const escalated = (cmd: string, more: object = {}): ToolCall =>
  tool('exec_command', { cmd, sandbox_permissions: 'require_escalated', justification: 'It needs to write', ...more })

export const patch = (...lines: string[]): ToolCall =>
  tool('apply_patch', { patch: ['*** Begin Patch', ...lines, '*** End Patch'].join('\n') })

/** The call, with words that the model says just before it. */
export const saying = (said: string, call: ToolCall): ToolCall => tool(call.name, { ...call.input, said })

/** When a usage limit, which a turn of `{ status: 429 }` plays, is said to end. */
export const RESETS_AT: number = Date.UTC(2100, 0)

type Item = { type?: string; role?: string; phase?: string; content?: { text?: string }[]; output?: unknown }

function heard({ type = 'message', role, phase, content = [], output }: Item): Heard[] {
  if (type.endsWith('_output'))
    return [{ role: 'user', content: [{ type: 'tool_result', content: JSON.stringify(output) }] }]
  // Words before a call are a part of that call's turn in the script.
  if (phase === 'commentary') return []
  if (type.endsWith('_call') || role === 'assistant') return [{ role: 'assistant', content: [] }]
  return role === 'user' ? [{ role, content: content.map(({ text = '' }) => ({ type: 'text', text })) }] : []
}

function callItem({ id, name, input }: ToolCall & { id: string }): object {
  if ('patch' in input) return { type: 'custom_tool_call', call_id: id, name, input: input.patch }
  const [, namespace, inner = name] = /^(.+)\.(.+)$/.exec(name) ?? []
  return { type: 'function_call', call_id: id, namespace, name: inner, arguments: JSON.stringify(input) }
}

async function* messageEvents(text: string, phase: string, written: () => Promise<void>): AsyncGenerator<object> {
  const item = { type: 'message', id: `msg_${randomUUID()}`, role: 'assistant', phase }
  yield { type: 'response.output_item.added', item: { ...item, content: [] } }
  for (const delta of text.split(/(?= )/)) yield { type: 'response.output_text.delta', delta }
  await written()
  yield { type: 'response.output_item.done', item: { ...item, content: [{ type: 'output_text', text }] } }
}

const responses = (written: () => Promise<void>): Dialect<{ input: Item[]; tools?: { name?: string }[] }> => ({
  path: /^\/v1\/responses/,
  // Codex's side questions, such as what to call the conversation, have some tools too, but not this one.
  read: ({ input, tools }) => ({
    messages: input.flatMap(heard),
    tools: tools?.filter(({ name }) => name === 'exec_command'),
  }),
  async *write(played) {
    yield { type: 'response.created', response: { id: 'response' } }
    for (const part of played) {
      if (part.type === 'text') {
        yield* messageEvents(part.text, 'final_answer', written)
        continue
      }
      const { said, ...input } = part.input as { said?: string }
      if (said) yield* messageEvents(said, 'commentary', written)
      yield { type: 'response.output_item.done', item: callItem({ ...part, input }) }
    }
    const usage = { input_tokens: 1000, output_tokens: 200, total_tokens: 1200 }
    yield { type: 'response.completed', response: { id: 'response', usage } }
  },
  refuse(status) {
    const window = { 'used-percent': 100, 'window-minutes': 300, 'reset-at': RESETS_AT / 1000 }
    const headers = Object.fromEntries(
      Object.entries(window).map(([name, value]) => [`x-codex-primary-${name}`, `${value}`]),
    )
    return status === 429
      ? { headers, body: { error: { type: 'usage_limit_reached', resets_at: RESETS_AT / 1000 } } }
      : undefined
  },
})

export type Codex = {
  /** What keeps it from reaching any other host, for whoever starts it in another way. */
  env: Record<string, string>
  /** `codex exec PROMPT`, to its end. */
  exec(prompt: string, args?: string[]): Promise<Result>
  /** Plain `codex`, ready for a prompt. With `trust`, it first agrees to the new hooks. Needs tmux. */
  open(options?: { args?: string[]; trust?: boolean }): Promise<AgentTerminal>
  /** Keeps the model's texts unfinished, with all of their words sent, until the returned function is called. */
  holdText(): () => void
  /** The process of the server that its terminals share. */
  serverPid(): number
  stop(): Promise<void>
}

/** Puts `codex` on the sandbox's PATH, with mcp-server.mjs connected as `mcp__shop`. `settings` are lines of TOML. */
export async function startCodex(sandbox: Sandbox, model: Model, settings = ''): Promise<Codex> {
  let written = Promise.resolve()
  const { origin, stop } = await speak(
    model,
    responses(() => written),
  )
  const cli = join(sandbox.bin, 'codex')
  symlinkSync(join(repository, 'test/rigs/agents/node_modules/.bin/codex'), cli)
  const home = join(sandbox.home, '.codex')
  mkdirSync(join(home, 'app-server-daemon'), { recursive: true })
  writeFileSync(join(home, 'app-server-daemon/settings.json'), '{"updater":{"autoUpdateEnabled":false}}')
  writeFileSync(
    join(home, 'config.toml'),
    `model = "gpt-5.5"
notice.model_migrations = { "gpt-5.5" = "gpt-6-sol" }
model_provider = "mock"
sandbox_mode = "read-only"
approval_policy = "on-request"
suppress_unstable_features_warning = true
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = { apps = false, plugins = false, daemon_updates = false, shell_snapshot = false, request_permissions_tool = true }
model_providers.mock = { name = "Mock", base_url = "${origin}/v1", wire_api = "responses" }
mcp_servers.shop = { command = "node", args = [${JSON.stringify(join(repository, 'test/rigs/mcp-server.mjs'))}] }
projects."${sandbox.project}".trust_level = "trusted"
${settings}
`,
  )
  const env = { HTTPS_PROXY: origin, HTTP_PROXY: origin, NO_PROXY: '127.0.0.1,localhost' }
  return {
    env,
    exec: (prompt, args = []) => sandbox.run(cli, ['exec', '--skip-git-repo-check', ...args, prompt], { env }),
    async open({ args, trust } = {}) {
      const terminal = await openTerminal(sandbox, cli, args, { env })
      if (trust) {
        await terminal.waitFor('Hooks need review')
        await pressUntil(terminal, '2', (screen) => screen.includes('› 2. Trust all'))
        await pressUntil(terminal, 'Enter', (screen) => !screen.includes('Trust all'))
      }
      await terminal.waitFor(/gpt-5\.5 default/i)
      return withSubmit(terminal)
    },
    holdText() {
      let release = (): void => {}
      written = new Promise((resolve) => {
        release = resolve
      })
      return release
    },
    serverPid: () => JSON.parse(readFileSync(join(home, 'app-server-daemon/daemon.pid'), 'utf8')).pid,
    stop,
  }
}
