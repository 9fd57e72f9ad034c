import { homedir } from 'node:os'
import { isAbsolute, resolve } from 'node:path'
import { applyEdits, modify, type ParseError, parse, parseTree } from 'jsonc-parser'
import { limits } from '#protocol'
import { parseDuration } from '../system/duration.ts'
import { readText, rewriteFile } from '../system/files.ts'
import { localized } from '../system/language.ts'
import { withSettingsLock } from '../system/lock.ts'
import { Problem } from '../system/problem.ts'
import { type Config, configFile, defaults, failSafe } from './config.ts'

const words = localized(
  {
    help: {
      'deny-after': 'Deny a request that nobody has answered after this long',
      'wait-unattended': 'Let "claude -p" wait for the phone',
      typing: 'How long a key press holds back a ring',
      replies: 'Let a device write to your agents, and give them commands',
      feed: 'Let a device read your conversations, and see their changes and files',
      'start-in': 'Let a device start agents in these folders',
      desktop: "Also notify on this machine's desktop",
      mod: "Install Claude Code's mod, for Stop, streaming and messages as your own",
    },
    badJson: (path: string, line: number) =>
      `${path}, line ${line}, is not valid JSON in UTF-8. Correct it, or delete the file.`,
    unknown: (name: string, names: string) => `There is no setting "${name}". The settings are ${names}.`,
    badValue: (name: string, value: string, takes: string) => `"${value}" is no value for ${name}. It takes: ${takes}.`,
  },
  {
    help: {
      'deny-after': 'この時間が過ぎても回答のないリクエストを拒否する',
      'wait-unattended': '「claude -p」でもスマートフォンの回答を待つ',
      typing: 'キー入力の後、通知を保留する時間',
      replies: 'デバイスからエージェントへのメッセージとコマンドを受け付ける',
      feed: 'デバイスから会話、変更、ファイルを読めるようにする',
      'start-in': 'デバイスからエージェントを起動できるフォルダー',
      desktop: 'このマシンのデスクトップにも通知する',
      mod: '停止、ストリーミング、本人としてのメッセージに使う Claude Code の mod を入れる',
    },
    badJson: (path, line) =>
      `${path} の ${line} 行目が、UTF-8 の正しい JSON ではありません。修正するか、ファイルを削除してください。`,
    unknown: (name, names) => `「${name}」という設定はありません。設定できるのは ${names} です。`,
    badValue: (name, value, takes) => `「${value}」は ${name} の値にできません。指定できる値: ${takes}`,
  },
)

interface Setting<Value> {
  takes: string
  /** Whether case and Unicode normalisation matter, as in a path. */
  isExact?: boolean
  /** Throws for a text that is not one of its values. */
  parse(text: string): Value
  format(value: Value): string
}

function within(ms: number, min: number, max: number): number {
  if (ms < min || ms > max) throw new RangeError()
  return ms
}

const formatDuration = (ms: number): string => (ms > 0 && ms % 60_000 === 0 ? `${ms / 60_000}m` : `${ms / 1000}s`)

/** The folders of a list, with `~` spelled out. */
export const foldersIn = (text: string): string[] =>
  /^(off|false|null)$/i.test(text.trim())
    ? []
    : text.split(':').flatMap((folder) => folder.replace(/^~(?=\/|$)/, homedir) || [])

/** A path must be absolute, because the link does not run in the user's working directory. */
function wholePath(path: string): string {
  if (!isAbsolute(path)) throw new RangeError()
  return resolve(path)
}

const toggle: Setting<boolean> = {
  takes: 'on, off',
  parse(text) {
    if (!/^(on|true|yes|off|false|no)$/.test(text)) throw new RangeError()
    return /^(on|true|yes)$/.test(text)
  },
  format: (value) => (value ? 'on' : 'off'),
}

/** How each setting is written, in the file and on the command line. */
export const settings: { [Name in keyof Config]: Setting<Config[Name]> & { help: string } } = {
  'deny-after': {
    help: words.help['deny-after'],
    takes: 'off, 1s to 24h',
    parse: (text) =>
      /^(off|false|null)$/.test(text) ? undefined : within(parseDuration(text), 1000, limits.requestMs),
    format: (value) => (value === undefined ? 'off' : formatDuration(value)),
  },
  'wait-unattended': { ...toggle, help: words.help['wait-unattended'] },
  typing: {
    help: words.help.typing,
    takes: '0s to 2m',
    parse: (text) => within(parseDuration(text), 0, limits.holdMs),
    format: formatDuration,
  },
  replies: { ...toggle, help: words.help.replies },
  feed: { ...toggle, help: words.help.feed },
  'start-in': {
    help: words.help['start-in'],
    takes: 'off, FOLDER, FOLDER:FOLDER',
    isExact: true,
    parse: (text) => foldersIn(text).map(wholePath),
    format: (value) => value.join(':') || 'off',
  },
  desktop: { ...toggle, help: words.help.desktop },
  mod: { ...toggle, help: words.help.mod },
}

function refuse(problem: unknown): never {
  throw problem
}

/**
 * Comments and trailing commas are allowed. Unless `onFault` throws, an unreadable setting keeps its default, except
 * that a remote-control setting is turned off. A broken file or an unknown name turns all of those off, because the
 * user may have meant to.
 */
export function readConfig(onFault: (problem: unknown) => void = refuse): Config {
  const read: Record<string, unknown> = {}
  const doubted = new Set<string>()
  function fault(problem: unknown, names: string[] = Object.keys(failSafe)): void {
    onFault(problem)
    for (const name of names) doubted.add(name)
  }
  try {
    for (const [typed, value] of Object.entries(parseFile(readText(configFile()) ?? '', fault))) {
      const name = normalName(typed)
      try {
        read[name] = parseValue(settingNamed(typed), Array.isArray(value) ? value.join(':') : String(value))
      } catch (error) {
        fault(
          new Problem(`${configFile()}: ${(error as Error).message}`),
          Object.hasOwn(settings, name) ? [name] : undefined,
        )
      }
    }
  } catch (error) {
    fault(error)
  }
  return { ...defaults, ...read, ...Object.fromEntries(Object.entries(failSafe).filter(([name]) => doubted.has(name))) }
}

/** Changes one setting and leaves the rest of the file as it is. Without a value, the setting returns to its default. */
export function writeSetting(name: keyof Config, typed: string | undefined): Promise<void> {
  const value = typed === undefined ? undefined : formatValue(name, parseValue(name, typed))
  return withSettingsLock(() => {
    const text = readText(configFile()) ?? ''
    // A comment in another encoding does no harm to a reader, but would not survive being written back.
    const broken = text.indexOf('\ufffd')
    if (broken >= 0) throw badJson(text, broken)
    parseFile(text)
    rewriteFile(configFile(), withSetting(text, name, value))
  })
}

/** The setting may be there several times, in several spellings. The last one is the one in force. */
function withSetting(text: string, name: keyof Config, value: string | undefined): string {
  const formattingOptions = { insertSpaces: true, tabSize: 2, insertFinalNewline: true }
  const keys = (parseTree(text)?.children ?? []).map(({ children }) => children?.[0]?.value as string)
  const spellings = keys.filter((key) => normalName(key) === name)
  const kept = value === undefined ? undefined : (spellings.pop() ?? name)
  const set = (before: string, key: string, to?: string): string =>
    applyEdits(before, modify(before, [key], to, { formattingOptions }))
  const cleared = spellings.reduce((before, key) => set(before, key), text)
  return kept ? set(cleared, kept, value) : cleared
}

const badJson = (text: string, offset: number): Problem =>
  new Problem(words.badJson(configFile(), text.slice(0, offset).split('\n').length))

export function formatValue<Name extends keyof Config>(name: Name, value: Config[Name]): string {
  return settings[name].format(value)
}

export const normalName = (typed: string): string => typed.trim().toLowerCase().replaceAll('_', '-')

export function settingNamed(typed: string): keyof Config {
  const name = normalName(typed)
  if (!Object.hasOwn(settings, name)) throw new Problem(words.unknown(typed, Object.keys(settings).join(', ')))
  return name as keyof Config
}

function parseValue<Name extends keyof Config>(name: Name, typed: string): Config[Name] {
  try {
    const { parse, isExact } = settings[name]
    return parse(isExact ? typed : typed.normalize('NFKC').trim().toLowerCase())
  } catch {
    throw new Problem(words.badValue(name, typed, settings[name].takes))
  }
}

function parseFile(text: string, onFault: (problem: unknown) => void = refuse): object {
  const errors: ParseError[] = []
  const parsed = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {}
  if (errors.length === 0 && typeof parsed === 'object' && !Array.isArray(parsed)) return parsed
  onFault(badJson(text, errors[0]?.offset ?? 0))
  // The parser recovers from an unquoted 1h as the number 1, which would mean a second.
  return Object.fromEntries(Object.entries(parsed).filter(([, value]) => typeof value !== 'number'))
}
