import { launch } from './launch.ts'
import type { Screen } from './screens.ts'

const SCRIPT = [
  'on run argv',
  'display notification (item 2 of argv) with title (item 1 of argv) sound name "Glass"',
  'end run',
].flatMap((line) => ['-e', line])

/** A script's notification has no buttons, and cannot be taken back. */
export const macos: Screen = {
  show: async ({ title, text }, signal) =>
    (await launch('osascript', [...SCRIPT, '--', title, text], signal)) !== undefined,
}
