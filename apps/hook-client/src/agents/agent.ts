import type { Body, Decision, Urgency } from '#protocol'

/**
 * All that the hook needs from one agent: its JSON in, and an `Occasion` out, or nothing if that calls for none.
 * `pid` is the agent's process, given where that is not this one's parent.
 */
export type Adapter = (input: unknown, env: NodeJS.ProcessEnv, pid?: number) => Promise<Occasion | undefined>

/** The conversation that called the hook. */
export interface Origin {
  /** The agent's name, as the card shows it. */
  agent: string
  conversation: string
  /** The project's directory. */
  root: string
  subagent?: string | undefined
  /** The agent's process. Its standard input is the terminal, and its end is the end of all its requests. */
  pid: number
  /** Where `pid` is a server that several terminals share: the processes whose terminals may show the conversation. */
  terminals?: number[] | undefined
  /** Whether a person runs it. Undefined when the agent does not say. */
  attended: boolean | undefined
  /** Whether the agent waits for this hook. If so, a notice is sent from another process, so as not to hold it up. */
  blocking: boolean
}

/** What the hook prints, and how it exits. */
export interface Output {
  stdout?: string
  stderr?: string
  exitCode?: number
}

/**
 * What can be seen of a prompt in the terminal. `open` and `ended` need evidence; without any it is `unknown`.
 * `changed` means that approving it now would approve something other than the body.
 */
export type Sighting = 'open' | 'unknown' | 'ended' | 'changed'

/** Why the hook was called, in no agent's terms. */
export type Occasion = { origin: Origin } & (
  | {
      /** The agent asks, and the hook can answer. */
      type: 'request'
      body: Body
      /** Whether the terminal's own prompt stays hidden for as long as the hook waits. */
      hidesPrompt: boolean
      /** Called several times a second, so it must be cheap. While this prompt is `hidden`, any dialog is another's. */
      look(prompt: 'showing' | 'hidden'): Sighting
      output(decision: Decision): Output
      /** The request as it is now, once it has `changed`. */
      again?(): Promise<Occasion & { type: 'request' }>
    }
  | {
      /** The terminal shows a prompt that the hook cannot answer. It rings unless a request has rung for it. */
      type: 'prompt'
      body: Body
      /** No request can have rung for it, and it takes the place of the conversation's prompt before it. */
      isNew?: boolean
      look(): Sighting
    }
  | {
      /** A turn has ended. With `reply`, the hook can wake the idle agent. */
      type: 'finished'
      message: string
      running: string[]
      reply?: ((text: string) => Output) | undefined
    }
  | { type: 'notice'; body: Body; urgency: Urgency }
  /** A turn has begun. `prompt` is absent when it was not the user who began it. */
  | { type: 'working'; prompt?: string | undefined }
  /** The user interrupted the turn, or left the conversation. */
  | { type: 'ended' }
)
