import { homedir } from 'node:os'
import { isAbsolute, join, resolve } from 'node:path'
import * as v from 'valibot'
import { OperatorError } from './errors.ts'

export function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname)
}

const Url = v.pipe(
  v.string(),
  v.trim(),
  v.url(),
  v.transform((text) => new URL(text)),
)
const origin = (accepts: (url: URL) => boolean): v.GenericSchema<string, string> =>
  v.pipe(
    Url,
    v.check((url) => url.href === `${url.origin}/` && accepts(url)),
    v.transform((url) => url.origin),
  )
const Origin = origin(({ protocol }) => /^https?:$/.test(protocol))
const PushOrigin = origin((url) => url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url)))
const Host = v.pipe(v.string(), v.regex(/^[\w.:%-]+$/))
const wholeNumber = (max: number): v.GenericSchema<string, number> =>
  v.pipe(v.string(), v.digits(), v.transform(Number), v.maxValue(max))

/** Every setting of the relay. `--help` is written from this table. */
export const settingsTable = {
  HOST: { help: 'The address to listen on (127.0.0.1).', example: '0.0.0.0', schema: v.optional(Host, '127.0.0.1') },
  PORT: { help: 'The port to listen on (8787).', example: '8787', schema: v.optional(wholeNumber(65535), '8787') },
  DATABASE_URL: {
    help: 'The Postgres database to use. Without one, the relay uses its embedded database.',
    example: 'postgres://nodbell:password@localhost/nodbell',
    schema: v.optional(v.pipe(v.string(), v.regex(/^postgres(ql)?:\/\//), v.url())),
  },
  NODBELL_DATA_DIR: {
    help: 'The folder of the embedded database ($XDG_DATA_HOME/nodbell-relay).',
    example: '/var/lib/nodbell',
    schema: v.optional(v.string()),
  },
  NODBELL_PUBLIC_URL: {
    help: 'The address that phones and machines reach the relay at, with no path.',
    example: 'https://bell.example.com',
    schema: v.optional(Origin),
  },
  NODBELL_WEB_ORIGIN: {
    help: 'The address of a copy of the app made by export-web, with no path.',
    example: 'https://app.example.com',
    schema: v.optional(Origin),
  },
  NODBELL_TRUST_PROXY: {
    help: 'How many proxies in front of the relay add to X-Forwarded-For (0).',
    example: '1',
    schema: v.optional(v.union([wholeNumber(9), v.pipe(v.string(), v.parseBoolean(), v.transform(Number))]), '0'),
  },
  NODBELL_PUSH_HOSTS: {
    help: 'Further push services to accept, as origins with commas between: HTTPS, or HTTP on loopback.',
    example: 'https://push.example.com,http://127.0.0.1:8080',
    schema: v.optional(
      v.pipe(
        v.string(),
        v.transform((list) => list.split(/[\s,]+/).filter(Boolean)),
        v.array(PushOrigin),
      ),
      '',
    ),
  },
  NODBELL_METRICS_PORT: {
    help: 'A port of its own for Prometheus metrics, at /metrics. Without one there are none.',
    example: '9787',
    schema: v.optional(wholeNumber(65535)),
  },
  NODBELL_METRICS_HOST: {
    help: 'The address that the metrics listen on (127.0.0.1).',
    example: '0.0.0.0',
    schema: v.optional(Host, '127.0.0.1'),
  },
}

type Table = typeof settingsTable
export type Settings = { [Name in keyof Table]: v.InferOutput<Table[Name]['schema']> } & { NODBELL_DATA_DIR: string }

/** An empty variable counts as unset. A bad one is named but not quoted, since it may hold a password. */
export function readSettings(env: NodeJS.ProcessEnv): Settings {
  const settings = Object.fromEntries(
    Object.entries(settingsTable).map(([name, { help, example, schema }]) => {
      const parsed = v.safeParse(schema, env[name]?.trim() || undefined)
      if (!parsed.success) throw new OperatorError(`${name} is not valid. ${help} For example: ${name}=${example}`)
      return [name, parsed.output]
    }),
  ) as Settings
  const { XDG_DATA_HOME = '' } = env
  const dataHome = isAbsolute(XDG_DATA_HOME) ? XDG_DATA_HOME : join(env.HOME ?? homedir(), '.local', 'share')
  return { ...settings, NODBELL_DATA_DIR: resolve(settings.NODBELL_DATA_DIR ?? join(dataHome, 'nodbell-relay')) }
}

/** Where the app is meant to be opened, if a setting says so. */
export function appOrigin(settings: Settings): string | undefined {
  return settings.NODBELL_WEB_ORIGIN ?? settings.NODBELL_PUBLIC_URL
}
