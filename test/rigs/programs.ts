// The system programs that tests need and npm cannot supply.
import { existsSync, readdirSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const repository = fileURLToPath(new URL('../..', import.meta.url))

const toolsFolder = 'node_modules/.cache/tools'

type Source = { apt?: string; conda?: string }

const sources = {
  chromium: { apt: 'chromium' },
  firefox: { apt: 'firefox-esr' },
  postgres: { apt: 'postgresql' },
  initdb: { apt: 'postgresql' },
  pg_ctl: { apt: 'postgresql' },
  pgbouncer: { apt: 'pgbouncer' },
  tmux: { apt: 'tmux' },
  'dbus-daemon': { apt: 'dbus-daemon' },
  'notify-send': { apt: 'libnotify-bin' },
  dunst: { apt: 'dunst' },
  Xvfb: { apt: 'xvfb' },
  openssl: { apt: 'openssl' },
  nginx: { apt: 'nginx' },
  git: { apt: 'git' },
  jq: { apt: 'jq' },
  curl: { apt: 'curl' },
  caddy: { conda: 'caddy' },
  'docker-compose': { conda: 'docker-compose' },
  ntfy: { conda: 'ntfy' },
  actionlint: { conda: 'actionlint' },
  shellcheck: { conda: 'shellcheck' },
} satisfies Record<string, Source>

export type Program = keyof typeof sources

function folders(): string[] {
  // Debian keeps Postgres's server programs, and nginx, off an ordinary user's PATH.
  const postgres = '/usr/lib/postgresql'
  const versions = existsSync(postgres) ? readdirSync(postgres).sort((a, b) => Number(b) - Number(a)) : []
  return [
    join(repository, toolsFolder, 'bin'),
    ...(process.env.PATH ?? '').split(delimiter).filter(Boolean),
    ...versions.map((version) => join(postgres, version, 'bin')),
    '/usr/sbin',
  ]
}

function find(name: Program): string | undefined {
  return folders()
    .map((folder) => join(folder, name))
    .find((path) => existsSync(path))
}

function notInstalled(names: Program[]): Error {
  return new Error(`Not installed: ${names.join(', ')}. Run: ${installLine(names)}`)
}

/** The program's absolute path. Throws, saying how to install it, when there is none. */
export function program(name: Program): string {
  const path = find(name)
  if (!path) throw notInstalled([name])
  return path
}

/** For `describe.skipIf(missing('chromium'))`. With CI=true nothing may be skipped, so it throws instead. */
export function missing(...names: Program[]): boolean {
  const absent = names.filter((name) => !find(name))
  if (absent.length > 0 && process.env.CI === 'true') throw notInstalled(absent)
  return absent.length > 0
}

export function missingPrograms(): Program[] {
  return (Object.keys(sources) as Program[]).filter((name) => !find(name))
}

/** One shell line for Debian, to be run in the repository. Empty when there is nothing to install. */
export function installLine(names: Program[]): string {
  const from = (registry: 'apt' | 'conda'): string =>
    [...new Set(names.flatMap((name) => (sources[name] as Source)[registry] ?? []))].join(' ')
  const apt = process.getuid?.() === 0 ? 'apt-get' : 'sudo apt-get'
  const conda = existsSync(join(repository, toolsFolder, 'conda-meta')) ? 'install' : 'create'
  return [
    from('apt') && `${apt} update && ${apt} install -y --no-install-recommends ${from('apt')}`,
    from('conda') && `micromamba ${conda} -y -p ./${toolsFolder} -c conda-forge ${from('conda')}`,
  ]
    .filter(Boolean)
    .join(' && ')
}
