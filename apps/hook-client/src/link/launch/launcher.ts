// What the link needs from an adapter to start its agent in a terminal.
import type { Link } from '../link.ts'

export interface Launcher {
  /** The agent's name, as the app shows it. */
  title: string
  /** Whether the user has this agent, so that a device is offered it. */
  isSetUp(): boolean
  /**
   * The words of the command that opens a new conversation, or resumes the one with that id. They hold nothing that a
   * device sent, and must rule out every mode that skips permissions, whatever the user's settings say.
   */
  command(resumed?: string): string[]
  /** Matches the screen of a dialog that comes before the conversation, such as for trust or a login. */
  dialog: RegExp
  /** For an agent whose hooks say nothing before its first prompt: makes its conversation known, until the signal ends it. */
  find?(link: Link, launch: Launch, signal: AbortSignal): Promise<void>
}

export interface Launch {
  /** The terminal's process: the agent, or one that starts it. */
  pid: number
  folder: string
  resumed: string | undefined
}
