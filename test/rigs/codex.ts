// The real Codex CLI, at the version pinned in package.json, in a sandbox and on the mock model.
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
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

type Item = { type?: string; role?: string; content?: { text?: string }[]; output?: unknown }

function heard({ type = 'message', role, content = [], output }: Item): Heard[] {
  if (type.endsWith('_output'))
    return [{ role: 'user', content: [{ type: 'tool_result', content: JSON.stringify(output) }] }]
  if (type.endsWith('_call') || role === 'assistant') return [{ role: 'assistant', content: [] }]
  return role === 'user' ? [{ role, content: content.map(({ text = '' }) => ({ type: 'text', text })) }] : []
}

function callItem({ id, name, input }: ToolCall & { id: string }): object {
  if ('patch' in input) return { type: 'custom_tool_call', call_id: id, name, input: input.patch }
  const [, namespace, inner = name] = /^(.+)\.(.+)$/.exec(name) ?? []
  return { type: 'function_call', call_id: id, namespace, name: inner, arguments: JSON.stringify(input) }
}

const responses: Dialect<{ input: Item[]; tools?: { name?: string }[] }> = {
  path: /^\/v1\/responses/,
  // Codex's side questions, such as what to call the conversation, have some tools too, but not this one.
  read: ({ input, tools }) => ({
    messages: input.flatMap(heard),
    tools: tools?.filter(({ name }) => name === 'exec_command'),
  }),
  write: (played) => [
    { type: 'response.created', response: { id: 'response' } },
    ...played.map((part) => ({
      type: 'response.output_item.done',
      item:
        part.type === 'text'
          ? { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: part.text }] }
          : callItem(part),
    })),
    { type: 'response.completed', response: { id: 'response' } },
  ],
}

export type Codex = {
  /** `codex exec PROMPT`, to its end. */
  exec(prompt: string, args?: string[]): Promise<Result>
  /** Plain `codex`, ready for a prompt. With `trust`, it first agrees to the new hooks. Needs tmux. */
  open(options?: { args?: string[]; trust?: boolean }): Promise<AgentTerminal>
  stop(): Promise<void>
}

/** Puts `codex` on the sandbox's PATH, with mcp-server.mjs connected as `mcp__shop`. */
export async function startCodex(sandbox: Sandbox, model: Model): Promise<Codex> {
  const { origin, stop } = await speak(model, responses)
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
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = { apps = false, plugins = false, daemon_updates = false, shell_snapshot = false }
model_providers.mock = { name = "Mock", base_url = "${origin}/v1", wire_api = "responses" }
mcp_servers.shop = { command = "node", args = [${JSON.stringify(join(repository, 'test/rigs/mcp-server.mjs'))}] }
projects."${sandbox.project}".trust_level = "trusted"
`,
  )
  const env = { HTTPS_PROXY: origin, HTTP_PROXY: origin, NO_PROXY: '127.0.0.1,localhost' }
  return {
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
    stop,
  }
}
