// How a device starts or resumes a conversation of Claude Code's.
import { join } from 'node:path'
import type { Launcher } from '../../link/launch/launcher.ts'
import { readText } from '../../system/files.ts'
import { ifThere } from '../../system/processes.ts'
import { claudeHome } from './sessions.ts'

/**
 * Disables the mode that skips permissions. The user's other settings cannot override this, and any other mode still
 * applies.
 */
const NO_BYPASS = JSON.stringify({ permissions: { disableBypassPermissionsMode: 'disable' } })

export const launcher: Launcher = {
  title: 'Claude Code',
  // Without the hooks, the link would never hear of the conversation.
  isSetUp: () => !!ifThere(() => readText(join(claudeHome(process.env), 'settings.json')))?.includes('nodbell'),
  command: (resumed) => ['claude', '--settings', NO_BYPASS, ...(resumed ? ['--resume', resumed] : [])],
  dialog: /^ *(Enter to confirm|Select login method|Choose the text style)/im,
}
