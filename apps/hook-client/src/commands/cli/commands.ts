import type { Command } from './command.ts'

/** In the order of the help. Each is loaded only when it is run, which keeps the hook quick to start. */
export const commands: Record<string, () => Promise<{ command: Command }>> = {
  pair: () => import('../pairing/pair.ts'),
  unpair: () => import('../pairing/unpair.ts'),
  install: () => import('../install/install.ts'),
  uninstall: () => import('../install/uninstall.ts'),
  upgrade: () => import('../upgrade/command.ts'),
  recipe: () => import('../recipes/command.ts'),
  status: () => import('../status/status.ts'),
  doctor: () => import('../doctor/command.ts'),
  test: () => import('../status/test.ts'),
  log: () => import('../status/log.ts'),
  config: () => import('../status/config.ts'),
  send: () => import('../scripts/send.ts'),
  ask: () => import('../scripts/ask.ts'),
  run: () => import('../scripts/run.ts'),
  bridge: () => import('../bridge/command.ts'),
  export: () => import('../pairing/export.ts'),
  hook: () => import('../link/hook.ts'),
  link: () => import('../link/link.ts'),
}
