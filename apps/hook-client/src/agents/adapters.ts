import type { Conversation } from '../link/conversation.ts'
import type { Launcher } from '../link/launch/launcher.ts'
import type { Link } from '../link/link.ts'
import type { Adapter } from './agent.ts'
import { claude } from './claude/adapter.ts'
import { launcher as claudeLauncher } from './claude/launcher.ts'
import { codex } from './codex/adapter.ts'
import { launcher as codexLauncher } from './codex/launcher.ts'
import { gemini } from './gemini/adapter.ts'

/** By the name that `hook --agent` takes. */
export const adapters: ReadonlyMap<string, Adapter> = new Map(Object.entries({ claude, codex, gemini }))

/** The agents that a device may start, by the same names. */
export const launchers: ReadonlyMap<string, Launcher> = new Map(
  Object.entries({ claude: claudeLauncher, codex: codexLauncher }),
)

/** Gives a conversation the controls of its agent. */
export function attach(conversation: Conversation, link: Link): void {
  adapters.get(conversation.origin.adapter)?.attach?.(conversation, link)
}
