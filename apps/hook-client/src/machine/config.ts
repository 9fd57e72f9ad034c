import { join } from 'node:path'
import { limits } from '#protocol'
import { configDir } from '../system/paths.ts'

/** The user's settings, parsed. `config-file.ts` has how each is written. */
export interface Config {
  /** Milliseconds after which an unanswered request is denied; undefined for never. */
  'deny-after': number | undefined
  'wait-unattended': boolean
  /** Milliseconds for which a key press means that the user is at the terminal. */
  typing: number
  replies: boolean
  feed: boolean
  /** Whole paths of the folders in which a device may start an agent. */
  'start-in': string[]
  desktop: boolean
  mod: boolean
}

export const defaults: Config = {
  'deny-after': undefined,
  'wait-unattended': false,
  typing: limits.typingMs,
  replies: true,
  feed: true,
  'start-in': [],
  desktop: true,
  mod: true,
}

/** The values of the remote-control settings when the file cannot be read for certain. */
export const failSafe = { replies: false, feed: false, 'start-in': [] } satisfies Partial<Config>

export const configFile = (): string => join(configDir(), 'config.json')
