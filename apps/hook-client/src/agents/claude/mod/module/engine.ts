// The part of Claude Code's interface for mods that this one uses. A test checks the mod against Claude Code's own types too.

export interface EngineInterface {
  env: { get(name: string): Promise<string | undefined> }
  clock: { sleep(ms: number): Promise<void> }
  process: {
    run(argv: string[]): Promise<{ exitCode: number; stdout: string }>
    hookEnv(): Promise<Record<string, string>>
  }
  http: {
    fetch(
      url: string,
      init: { method: string; body: string; socketPath: string; timeoutMs: number },
    ): Promise<{ ok: boolean; text: string }>
  }
  state: { get(name: { plugin: 'engine'; key: 'mode' }): Promise<{ value: string | undefined }> }
  session: {
    model(): Promise<string>
    usage(): Promise<{ context: { tokens?: number; window: number }; cost?: { usd: number } }>
  }
  prompt: { submit(prompt: { text: string; asUser: true; wait: boolean }): Promise<{ drop?: string }> }
  command: { run(command: { command: string }): Promise<unknown> }
  turn: { abort(turn: { turnId: string }): Promise<void> }
  agent: {
    call(call: { tool: string; input: object }, options?: { signal: AbortSignal }): Promise<unknown>
    list(): Promise<{ id: string; status: string; teammateId?: string }[]>
  }
}

export interface ToolJudgeResult {
  decision: 'allow' | 'ask' | 'deny'
  reason?: string
  /** The mod that decided, where it was not auto mode's classifier. */
  plugin?: string
}

/** `agentId` is absent for the main agent. */
type Turn = { turnId: string; agentId?: string }
type Call = { tool: string; tool_use_id: string; agentId?: string }
type Chunk = { kind: 'text'; index: number; text: string } | { kind: 'thinking' | 'tool' | 'input' | 'stop' | 'engine' }

/** Each event's input and result. */
interface Events {
  'session.start': [{ isInteractive: boolean }, unknown]
  'session.state': [{ status: 'busy' | 'waiting' | 'idle' }, unknown]
  'session.stop': [object, unknown]
  'session.measure': [object, unknown]
  'state.set': [{ value: string }, unknown]
  'prompt.edit': [object, unknown]
  'prompt.submit': [object, unknown]
  'command.run': [object, unknown]
  'ui.key': [object, unknown]
  'turn.start': [Turn & { text: string }, unknown]
  'turn.complete': [Turn, unknown]
  'tool.run': [Call, unknown]
  'tool.judge': [Call & { input: unknown }, ToolJudgeResult]
  'classic.PermissionDenied': [object, unknown]
}

/** `next` runs the other mods' hooks, and then Claude Code itself. */
type Hook<Name extends keyof Events> = (
  $: EngineInterface,
  event: Events[Name][0],
  next: (event: Events[Name][0]) => Promise<Events[Name][1]>,
) => Promise<Events[Name][1]>

export interface On {
  <Name extends keyof Events>(name: Name, hook: Hook<Name>): unknown
  <Name extends keyof Events>(name: Name, matcher: object, hook: Hook<Name>): unknown
  (
    name: 'turn.step',
    hook: ($: EngineInterface, event: Turn, next: (event: Turn) => AsyncIterable<Chunk>) => AsyncGenerator<Chunk, void>,
  ): unknown
}
