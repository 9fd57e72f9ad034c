// The real Claude Code CLI, at the version pinned in package.json, in a sandbox and on the mock model.
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import type { Model } from './model.ts'
import type { LiveProcess, Result } from './process.ts'
import type { RunOptions, Sandbox } from './sandbox.ts'
import { openTerminal, type Terminal } from './terminal.ts'

export type ClaudeOptions = Pick<RunOptions, 'env' | 'cwd' | 'uid' | 'gid'> & {
  args?: string[]
  /** `default` unless given. Left to itself, the interactive CLI starts in auto mode, and hardly ever asks. */
  permissionMode?: 'default' | 'acceptEdits' | 'plan' | 'dontAsk' | 'auto' | 'bypassPermissions'
  /** Connects mcp-server.mjs, whose tools are `mcp__shop__look_up` and `mcp__shop__deploy`. */
  mcp?: boolean
  /** Signs in as with a subscription, whose limits have a time at which they reset, and not with an API key. */
  subscription?: boolean
}

export type ClaudeTerminal = Terminal & {
  /** Types a prompt and sends it. */
  submit(prompt: string): Promise<void>
  /** Waits for a dialog and presses keys in it: `Enter` is Yes, `Escape` is No. A bare `press` can come too early. */
  answer(...keys: string[]): Promise<void>
}

export type Claude = {
  /** `claude -p PROMPT`, to its end. */
  print(prompt: string, options?: ClaudeOptions): Promise<Result>
  /** Without a prompt, its standard input stays open. */
  startPrint(prompt: string | undefined, options?: ClaudeOptions): LiveProcess
  /** Plain `claude`, ready for a prompt. Needs tmux. */
  open(options?: ClaudeOptions): Promise<ClaudeTerminal>
  /** Answers the first-run questions, and returns the variables for a `claude` that something else starts. */
  logIn(): RunOptions['env']
}

const apiKey = 'sk-ant-only-the-mock-model-takes-this'
const mcpServer = { command: process.execPath, args: [fileURLToPath(new URL('mcp-server.mjs', import.meta.url))] }

/** Answers the first-run questions ahead: the theme, the API key and whether to trust the folder. */
function skipOnboarding(sandbox: Sandbox, folder: string): void {
  const file = join(sandbox.claudeConfig, '.claude.json')
  const state = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {}
  if (state.projects?.[folder]?.hasTrustDialogAccepted) return
  const trusted = { hasTrustDialogAccepted: true }
  const answers = {
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: [apiKey.slice(-20)], rejected: [] },
    // A CLI that is just exiting writes the file back as it knew it, so the whole sandbox is trusted from the start.
    projects: { ...state.projects, [sandbox.dir]: trusted, [folder]: trusted },
  }
  writeFileSync(file, JSON.stringify({ ...state, ...answers }))
}

/** What it starts ends with the sandbox. */
export function claudeIn(sandbox: Sandbox, model: Model): Claude {
  const cli = join(sandbox.bin, 'claude')

  function prepare(first: string[], options: ClaudeOptions = {}): [string, string[], RunOptions] {
    const { args = [], permissionMode = 'default', mcp, cwd = sandbox.project, uid, gid } = options
    skipOnboarding(sandbox, cwd)
    const servers = mcp ? ['--mcp-config', JSON.stringify({ mcpServers: { shop: mcpServer } })] : []
    // Should the CLI reach for any other host, the mock, as its proxy, hangs up on it.
    const offline = { HTTPS_PROXY: model.origin, NO_PROXY: '127.0.0.1,localhost' }
    const login = { [options.subscription ? 'CLAUDE_CODE_OAUTH_TOKEN' : 'ANTHROPIC_API_KEY']: apiKey }
    // Auto mode then asks the mock model for its verdicts, where it would expect them from the real server.
    const classifier = { CLAUDE_CODE_AUTO_MODE_SERVER: '0' }
    const env = { ...offline, ...classifier, ...options.env, ...login, ANTHROPIC_BASE_URL: model.origin }
    return [cli, [...first, ...servers, '--permission-mode', permissionMode, ...args], { cwd, env, uid, gid }]
  }

  function startPrint(prompt: string | undefined, options?: ClaudeOptions): LiveProcess {
    const child = sandbox.start(...prepare(prompt === undefined ? ['-p'] : ['-p', prompt], options))
    if (prompt !== undefined) child.stdin.end()
    return child
  }

  return {
    startPrint,
    logIn: () => prepare([])[2].env,
    print: (prompt, options) => startPrint(prompt, options).exited,
    async open(options) {
      const terminal = await openTerminal(sandbox, ...prepare([], options))
      await terminal.waitFor(/^❯/m)
      return {
        ...terminal,
        async submit(prompt) {
          await terminal.type(prompt)
          // An Enter that arrives together with the text is taken for part of a paste.
          await terminal.waitFor(prompt.slice(0, 60))
          await terminal.press('Enter')
        },
        async answer(...keys) {
          await terminal.waitFor(/esc to cancel|Would you like to proceed/i)
          // A new dialog ignores keys for a moment, lest it catch typing, and nothing on screen says when that is over.
          await sleep(600)
          await terminal.press(...keys)
        },
      }
    },
  }
}
