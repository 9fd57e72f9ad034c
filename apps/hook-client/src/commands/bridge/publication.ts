import * as v from 'valibot'
import { type Bytes, limits } from '#protocol'
import type { Attachment } from '../../link/files/spool.ts'
import { commaSeparated, type Message } from '../scripts/message.ts'
import { type Given, isOn, priorityOf } from './parameters.ts'
import { Refusal } from './refusal.ts'
import { words } from './words.ts'

/** What a publisher sent, in the fields that ntfy gives back. */
export interface Published {
  topic: string
  sequence_id?: string | undefined
  title?: string | undefined
  message: string
  priority?: number | undefined
  tags?: string[] | undefined
  click?: string | undefined
  icon?: string | undefined
  /** An upload has no URL, since only the devices can open it. */
  attachment?: { name: string; url?: string; size?: number } | undefined
  content_type?: 'text/markdown' | undefined
}

export interface Publication {
  published: Published
  /** As they were written. */
  actions: string | undefined
  isCached: boolean
  files: Attachment[]
}

export const TOPIC = /^[\w-]{1,64}$/
const NO_MESSAGE = 'triggered'
const WEB_URL = /^https?:\/\//

/** The magic bytes of common file types, from which an upload without a name gets its extension. */
const ENDINGS = { png: '\x89PNG', jpg: '\xff\xd8\xff', gif: 'GIF8', pdf: '%PDF', zip: 'PK', gz: '\x1f\x8b' }

/** Text that was cut inside a character is still text, with a replacement character. Undefined for a file. */
function textIn(body: Uint8Array): string | undefined {
  const text = new TextDecoder().decode(body)
  const broken = text.split('\ufffd').length - 1
  return broken > 0 && (body.includes(0) || body.includes(0xff) || broken > 4 + text.length / 10) ? undefined : text
}

function textOf(body: Uint8Array): string {
  const text = textIn(body)
  if (text === undefined) throw new Refusal('binary')
  return text
}

/** As in ntfy, a body is a file if it has a name, is not text, or is too long for a message. */
function uploadIn({ filename, attach }: Given, bytes: Bytes): Attachment | undefined {
  if (attach || (!filename && bytes.length <= limits.bodyBytes && textIn(bytes) !== undefined)) return undefined
  const start = bytes.subarray(0, 1024)
  const known = Object.entries(ENDINGS).find(([, magic]) => String.fromCharCode(...start).startsWith(magic))
  return { name: filename ?? `attachment.${known?.[0] ?? (textIn(start) === undefined ? 'bin' : 'txt')}`, bytes }
}

/** A message that is the body of a request, or one of its parameters. Throws a `Refusal`. */
export function fromRequest(topic: string, given: Given, body: Bytes): Publication {
  const upload = uploadIn(given, body)
  // A header cannot hold a line break.
  return publicationOf(topic, given, (!upload && textOf(body).trim()) || given.message?.replaceAll('\\n', '\n'), upload)
}

const text = v.nullish(v.string())
const Action = v.record(v.string(), v.nullable(v.union([v.string(), v.boolean(), v.record(v.string(), v.string())])))
const Json = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    ...v.entriesFromList(['topic', 'message', 'title', 'click', 'icon', 'attach', 'filename', 'sequence_id'], text),
    ...v.entriesFromList(['delay', 'email', 'call', 'cache'], text),
    priority: v.nullish(v.union([v.number(), v.string()])),
    tags: v.nullish(v.array(v.string())),
    markdown: v.nullish(v.boolean()),
    actions: v.nullish(v.array(Action)),
  }),
)

/** A message that is published as JSON, whose fields win over the request's parameters. Throws a `Refusal`. */
export function fromJson(given: Given, body: Uint8Array): Publication {
  const parsed = v.safeParse(Json, textOf(body), { abortEarly: true })
  if (!parsed.success) throw new Refusal('json', v.getDotPath(parsed.issues[0])?.replace(/.+/, '($&)'))
  const { topic, actions, ...fields } = parsed.output
  const written = Object.entries({ ...fields, actions: actions?.length && JSON.stringify(actions) })
    .map(([name, value]) => [name, String(value || '').trim()])
    .filter(([, value]) => value)
  const all: Given = { ...given, ...Object.fromEntries(written) }
  return publicationOf(topic ?? '', all, all.message ?? NO_MESSAGE)
}

function publicationOf(topic: string, given: Given, message: string | undefined, upload?: Attachment): Publication {
  if (!TOPIC.test(topic)) throw new Refusal('topic')
  refuseWhatCannotBeDone(given)
  const { sequence_id, title, priority, click, icon, attach, filename, actions, cache } = given
  const tags = commaSeparated(given.tags ?? '')
  const attachment = attach
    ? { name: filename ?? fileNameOf(attach), url: attach }
    : upload && { name: upload.name, size: upload.bytes.length }
  const isMarkdown = isOn(given.markdown) || /^text\/markdown\s*(;|$)/i.test(given.content_type ?? '')
  return {
    published: {
      topic,
      sequence_id,
      title,
      message: message ?? (attachment ? `You received a file: ${attachment.name}` : NO_MESSAGE),
      priority: priority ? priorityOf(priority) : undefined,
      tags: tags.length > 0 ? tags : undefined,
      click,
      icon,
      attachment,
      content_type: isMarkdown ? 'text/markdown' : undefined,
    },
    actions,
    isCached: cache === undefined || isOn(cache),
    files: upload ? [upload] : [],
  }
}

function refuseWhatCannotBeDone({ email, call, delay, template, unifiedpush, attach, icon }: Given): void {
  if (email) throw new Refusal('email')
  if (call) throw new Refusal('call')
  if (delay) throw new Refusal('delay')
  if (template && !/^(0|no|false)$/i.test(template)) throw new Refusal('template')
  if (isOn(unifiedpush)) throw new Refusal('unifiedPush')
  if (attach && !WEB_URL.test(attach)) throw new Refusal('attachUrl')
  if (icon && !WEB_URL.test(icon)) throw new Refusal('iconUrl')
}

function fileNameOf(url: string): string {
  return (URL.canParse(url) && new URL(url).pathname.split('/').findLast(Boolean)) || 'attachment'
}

/** Builds the message for the devices. Fields that a card has no place for are appended to the text. */
export function messageOf({ published, actions }: Publication): Message {
  const { title, message, priority, tags, click, icon, attachment, sequence_id, content_type } = published
  const notes = [
    attachment?.url && words.attachment(attachment.name, attachment.url),
    icon && words.icon(icon),
    actions && words.actions(actions),
    sequence_id && words.sequence(sequence_id),
  ]
  const text = [message, ...notes].filter(Boolean).join('\n\n')
  return { title, text, priority, tags, click, markdown: content_type && true }
}
