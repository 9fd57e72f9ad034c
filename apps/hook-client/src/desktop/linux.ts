import { spawn } from 'node:child_process'
import { randomId } from '#protocol'
import type { Banner } from './banner.ts'
import { launch } from './launch.ts'
import type { Screen } from './screens.ts'

const SOUND = 'message-new-instant'

/** These play a notification's sound themselves, and know when not to. */
const DESKTOPS_WITH_SOUND = /gnome|kde|cinnamon|xfce|mate|pantheon/i

export const linux: Screen = {
  async show(banner, signal, env) {
    const isShown = await showPlain(banner, signal, env)
    if (isShown) playSound(env)
    return isShown
  },

  async offer(banner, buttons, signal, env) {
    if (signal.aborted) return undefined
    // Buttons get random names, because a restarted daemon reuses notification ids.
    const named = new Map(buttons.map((button) => [randomId(), button]))
    const actions = [...named].map(([name, { label }]) => `--action=${name}=${label}`)
    playSound(env)
    // Interrupted while it waits, notify-send closes its notification.
    const pressed = await launch('notify-send', ['--wait', ...actions, ...argumentsFor(banner)], signal, {
      env,
      stopWith: 'SIGINT',
    })
    // Before libnotify 0.7.10, it knows neither option.
    if (pressed === undefined) await showPlain(banner, signal, env)
    return named.get(pressed?.trim() ?? '')
  },
}

async function showPlain(banner: Banner, signal: AbortSignal, env: NodeJS.ProcessEnv): Promise<boolean> {
  return (await launch('notify-send', argumentsFor(banner), signal, { env })) !== undefined
}

function argumentsFor({ title, text, weight }: Banner): string[] {
  return [
    '--app-name=nodbell',
    '--icon=utilities-terminal',
    `--hint=string:sound-name:${SOUND}`,
    `--urgency=${weight === 'urgent' ? 'critical' : 'normal'}`,
    ...(weight === 'passing' ? [] : ['--expire-time=0']),
    '--',
    title,
    // notify-send reads backslash escapes in the body, and then the daemon reads markup.
    text.replaceAll('\\', '\\\\').replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;'),
  ]
}

/** Plays a sound for daemons that play none, such as dunst and mako. If no player is installed, it does nothing. */
function playSound(env: NodeJS.ProcessEnv): void {
  if (DESKTOPS_WITH_SOUND.test(env.XDG_CURRENT_DESKTOP ?? '')) return
  const players = `canberra-gtk-play -i ${SOUND} || paplay /usr/share/sounds/freedesktop/stereo/${SOUND}.oga`
  spawn(players, { env, shell: true, detached: true, stdio: 'ignore' })
    .on('error', () => {})
    .unref()
}
