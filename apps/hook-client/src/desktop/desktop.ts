import type { Decision, EventDraft } from '#protocol'

/** The notifications of the machine's own screen. Neither method rejects: a failure is logged. */
export interface Desktop {
  /** Resolves to whether it was shown within `patienceMs`, which is a second by default. It may still show later. */
  notify(draft: EventDraft, patienceMs?: number): Promise<boolean>
  /** Shows a request until the signal ends it. Resolves to a pressed button's decision, or to undefined once none can come. */
  ask(draft: EventDraft, signal: AbortSignal): Promise<Decision | undefined>
}

/** The desktop of a caller with these variables. Undefined where it has none, as over SSH. */
export async function findDesktop(callers: NodeJS.ProcessEnv): Promise<Desktop | undefined> {
  const screen = screenOf(process.platform, callers)
  // Other kinds of bus address name a program to run.
  const bus = /^(unix:[^;]*|disabled:)$/.exec(callers.DBUS_SESSION_BUS_ADDRESS ?? '')?.[0]
  const env = { ...process.env, ...callers, DBUS_SESSION_BUS_ADDRESS: bus }
  return screen && (await import('./screens.ts')).desktopOn(screen, env)
}

/** Whether these variables name the user's standard session bus, which no caller can impersonate. */
export function hasOwnBus({ DBUS_SESSION_BUS_ADDRESS }: NodeJS.ProcessEnv): boolean {
  return DBUS_SESSION_BUS_ADDRESS === `unix:path=/run/user/${process.getuid?.()}/bus`
}

export type ScreenName = 'linux' | 'macos' | 'wsl'

export function screenOf(platform: NodeJS.Platform, env: NodeJS.ProcessEnv): ScreenName | undefined {
  const isRemote = Boolean(env.SSH_CONNECTION || env.SSH_TTY)
  if (platform === 'darwin') return isRemote ? undefined : 'macos'
  // WSL is checked before the display variables, because it sets those but has no notification daemon.
  if (env.WSL_DISTRO_NAME || env.WSL_INTEROP) return isRemote ? undefined : 'wsl'
  // An SSH login has a session bus too, and perhaps a forwarded display such as localhost:10. Neither is a screen here.
  return env.WAYLAND_DISPLAY || /^(unix)?:\d/.test(env.DISPLAY ?? '') ? 'linux' : undefined
}
