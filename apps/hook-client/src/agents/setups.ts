import { claude } from './claude/setup.ts'
import type { AgentSetup } from './setup.ts'

/** The agents whose settings `install`, `uninstall` and `doctor` look after. */
export const setups: AgentSetup[] = [claude]
