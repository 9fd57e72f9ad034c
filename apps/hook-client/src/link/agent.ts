// The interface between the link and an agent's adapter. Nothing in it is specific to one agent.
import type { Body, CommandName } from '#protocol'
import type { Activity } from './core/conversation.ts'
import type { PromptState } from './core/request.ts'
import type { Source } from './draft.ts'
import type { Environment } from './environment.ts'
import type { Transcript } from './feed/transcript.ts'

/** Where a conversation runs. It is plain JSON, so that it can be saved and read back after the link restarts. */
export interface Origin {
  /** The adapter, by the name that `hook --agent` takes. */
  adapter: string
  /** The agent's name, as the app shows it. */
  agent: string
  /** The agent's own id for the conversation. */
  conversation: string
  /** The project's directory. */
  root: string
  /** The agent's process. Its standard input is the terminal, and the conversation ends when it exits. */
  pid: number
  /** Where `pid` is a server that several terminals share: the processes whose terminals may show the conversation. */
  terminals?: number[] | undefined
  /** Whether a person runs it. Undefined when the agent does not say. */
  attended: boolean | undefined
  /** The permission modes that this process's hooks have reported, under the agent's own names, oldest first. */
  modes?: string[] | undefined
  /** The file of its transcript. */
  transcript?: string | undefined
  /** The environment of its latest hook. */
  env: Environment
}

/** A tool call of the main agent's. Two that are deeply equal have the same effect. */
export interface Action {
  tool: string
  input: Record<string, unknown>
  directory: string
}

/** A prompt of the agent's. */
export interface Prompt {
  body: Body
  /** The kind or name of the subagent that asks, if it is not the main agent. Its task goes in `body.why`. */
  subagent?: string | undefined
  /** Where it comes from, if that is not its conversation's agent. */
  source?: Source
  /**
   * Reports whether the prompt is still open. It is called several times a second, so it must be cheap. While this
   * prompt is `hidden`, a dialog on the screen belongs to some other prompt.
   */
  look(prompt: 'showing' | 'hidden'): PromptState
}

/** A prompt that the link can answer. */
export interface Question extends Prompt {
  /** Whether the terminal's own prompt stays hidden for as long as the caller waits. */
  hidesPrompt: boolean
  /** Reads the question again after `look` has reported `changed`. */
  again?(): Promise<this>
}

/** A prompt that only the terminal can answer. It rings unless a request has rung for it. */
export interface TerminalPrompt extends Prompt {
  /** This is known to be a new prompt, so it rings even if a request is open, and replaces the previous terminal prompt. */
  isNew?: boolean
  /** Another hook is already waiting on this prompt. A hook that runs without a link cannot find that out otherwise. */
  isRepeat?: boolean
}

/**
 * What an adapter can read from a conversation, and do to it. A member is present only while it works, and may be a
 * getter. The app offers only those that are present. An action rejects with a `Refusal` if the agent does not accept
 * it.
 */
export interface Controls {
  /** Is called at every tick, so it must be cheap. */
  activity?(): Activity
  /** The name that the user or the agent gave the conversation. It must be cheap too. */
  title?(): string | undefined
  /**
   * When a person last pressed a key, by the wall clock. It is given the terminal's access time, which mouse and focus
   * events also change.
   */
  lastKey?(terminal: number | undefined): number | undefined
  /** Shows a dialog for a hidden prompt until the signal ends it. Resolves to whether the person asked for the prompt. */
  offerPrompt?: ((summary: string, signal: AbortSignal) => Promise<boolean>) | undefined
  /** Whether the tool call with this id in the feed has been allowed, and has begun to run. It must be cheap. */
  hasStarted?(entry: string): boolean
  /** What the main agent said before its latest calls, for a request whose call is not in the transcript yet. */
  said?: string | undefined
  /** As `Origin.modes`, with those that no hook has seen. */
  modes?: string[] | undefined
  /** When the agent will give up on its prompt for that action, if it will. */
  deadlineOf?(action: Action): Promise<Body['deadline']>
  /**
   * Asks the agent to retry a blocked action. If it does so within `withinMs`, the call becomes a request instead of
   * being blocked.
   */
  retry?: ((action: Action, summary: string, withinMs: number) => Promise<void>) | undefined
  /** Sends the agent a message as if the user had typed it. Resolves once the agent has accepted it. */
  say?: ((text: string) => Promise<void>) | undefined
  /** Like `say`, but the model is told that the message is a note from elsewhere, and not from the user. */
  note?: ((text: string) => Promise<void>) | undefined
  /** What the feed shows. It is called for each watch or page, so that the code that reads it is loaded only then. */
  transcript?: (() => Promise<Transcript>) | undefined
  /** The conversation's own folder for scratch files, with no symbolic link in its path. The agent reads it without asking. */
  temporaryFolder?(): string | undefined
  /** The folder in which it would be resumed, if its agent can be started. */
  resumesIn?: string | undefined
  /** Ends the turn, and its running command. */
  stop?: (() => Promise<void>) | undefined
  commands?: Partial<Record<CommandName, () => Promise<void>>> | undefined
}
