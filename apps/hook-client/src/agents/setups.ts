import { claude } from './claude/setup.ts'
import { codex } from './codex/setup.ts'
import { gemini } from './gemini/setup.ts'
import type { AgentSetup } from './setup.ts'

/** The agents whose settings `install`, `uninstall` and `doctor` look after. */
export const setups: AgentSetup[] = [claude, codex, gemini]
