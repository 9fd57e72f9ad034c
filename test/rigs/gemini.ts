// The real Gemini CLI, at the version pinned in package.json, in a sandbox and on the mock model.
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { type Dialect, speak } from './dialect.ts'
import type { Model } from './model.ts'
import type { Result } from './process.ts'
import { repository } from './programs.ts'
import type { Sandbox } from './sandbox.ts'
import { openTerminal } from './terminal.ts'
import { type AgentTerminal, withSubmit } from './typing.ts'

type Content = { role: string; parts: { text?: string; functionResponse?: object }[] }

const generateContent: Dialect<{ contents: Content[]; tools?: unknown[] }> = {
  path: /:streamGenerateContent/,
  read: ({ contents, tools }) => ({
    tools,
    messages: contents.map(({ role, parts }) => ({
      role: role === 'model' ? 'assistant' : 'user',
      content: parts.map(({ text = '', functionResponse }) =>
        functionResponse ? { type: 'tool_result', content: JSON.stringify(functionResponse) } : { type: 'text', text },
      ),
    })),
  }),
  write(played) {
    const parts = played.map((part) =>
      part.type === 'text' ? { text: part.text } : { functionCall: { name: part.name, args: part.input } },
    )
    return [{ candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }] }]
  },
}

const settings = {
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  security: { auth: { selectedType: 'gemini-api-key' }, folderTrust: { enabled: false } },
  tools: { useRipgrep: false },
  model: { name: 'gemini-2.5-pro' },
  mcpServers: { shop: { command: 'node', args: [join(repository, 'test/rigs/mcp-server.mjs')] } },
}

export type Gemini = {
  settingsFile: string
  /** `gemini -p PROMPT`, to its end. */
  print(prompt: string): Promise<Result>
  /** Plain `gemini`, ready for a prompt. Needs tmux. */
  open(): Promise<AgentTerminal>
  stop(): Promise<void>
}

/** Puts `gemini` on the sandbox's PATH and writes its settings, with mcp-server.mjs connected as `shop`. */
export async function startGemini(sandbox: Sandbox, model: Model): Promise<Gemini> {
  const { origin, stop } = await speak(model, generateContent)
  const cli = join(sandbox.bin, 'gemini')
  const settingsFile = join(sandbox.home, '.gemini/settings.json')
  symlinkSync(join(repository, 'test/rigs/agents/node_modules/.bin/gemini'), cli)
  mkdirSync(join(sandbox.home, '.gemini'), { recursive: true })
  writeFileSync(settingsFile, `${JSON.stringify(settings, null, 2)}\n`)
  const env = {
    GEMINI_API_KEY: 'only-the-mock-model-takes-this',
    GOOGLE_GEMINI_BASE_URL: origin,
    HTTPS_PROXY: origin,
    NO_PROXY: '127.0.0.1,localhost',
  }
  return {
    settingsFile,
    print: (prompt) => sandbox.run(cli, ['-p', prompt], { env }),
    async open() {
      const terminal = await openTerminal(sandbox, cli, [], { env })
      await terminal.waitFor('Type your message')
      // A prompt that comes before the server is connected is put in a queue.
      await terminal.waitFor('1 MCP server')
      return withSubmit(terminal)
    },
    stop,
  }
}
