import type { Body, Decision } from '#protocol'
import type { Action, Origin, Question, TerminalPrompt } from '../link/agent.ts'
import type { Conversation } from '../link/conversation.ts'
import type { Report } from '../link/core/conversation.ts'
import type { Environment } from '../link/environment.ts'
import type { Link } from '../link/link.ts'

/** The interface that each agent's adapter implements. It has everything that is specific to that agent at run time. */
export interface Adapter {
  /**
   * Translates a hook's JSON, or resolves to undefined if there is nothing to do. `parent` is the process that started
   * the hook.
   */
  read(json: unknown, env: Environment, parent: number): Promise<Occasion | Deferred | undefined>
  /**
   * The output that denies the request in this JSON, if it is a request. It builds no card, so no input can make it
   * fail.
   */
  denial?(json: unknown, reason: string): Output | undefined
  /** Is called once for each of the agent's conversations, to give it its controls. */
  attach?(conversation: Conversation, link: Link): void
}

/** What a hook prints, and how it exits. */
export interface Output {
  stdout?: string
  stderr?: string
  exitCode?: number
}

/** A question that is answered through the output of the hook that asked it. */
export interface HookQuestion extends Question {
  /** The tool call that it asks about. A device may already have permitted that with "Allow once". */
  action?: Action | undefined
  output(decision: Decision): Output
}

/** Why the hook was called, in a form that all agents share. */
export type Occasion = { origin: Origin } & (
  | ({ type: 'request' } & HookQuestion)
  | ({ type: 'prompt' } & TerminalPrompt)
  /** The agent's own check has refused an action without asking. */
  | { type: 'blocked'; body: Body; action: Action | undefined }
  | Report
)

/** A call whose meaning depends on its conversation, such as on whether a live channel has the request already. */
export interface Deferred {
  type: 'deferred'
  origin: Origin
  resolve(conversation: Conversation): Promise<Occasion | undefined>
}
