import { decodeWords } from 'postal-mime'
import { parsePriority } from '../scripts/message.ts'
import { Refusal } from './refusal.ts'

/** Each of ntfy's parameters, with all of its names in their order of precedence. */
export const aliases = {
  message: ['x-message', 'message', 'm'],
  title: ['x-title', 'title', 't'],
  priority: ['x-priority', 'priority', 'prio', 'p'],
  tags: ['x-tags', 'tags', 'tag', 'ta'],
  click: ['x-click', 'click'],
  markdown: ['x-markdown', 'markdown', 'md'],
  content_type: ['content-type', 'content_type'],
  cache: ['x-cache', 'cache'],
  icon: ['x-icon', 'icon'],
  attach: ['x-attach', 'attach', 'a'],
  filename: ['x-filename', 'filename', 'file', 'f'],
  actions: ['x-actions', 'actions', 'action'],
  sequence_id: ['x-sequence-id', 'sequence-id', 'sid'],
  delay: ['x-delay', 'delay', 'x-at', 'at', 'x-in', 'in'],
  email: ['x-email', 'x-e-mail', 'email', 'e-mail', 'mail', 'e'],
  call: ['x-call', 'call'],
  template: ['x-template', 'template', 'tpl'],
  unifiedpush: ['x-unifiedpush', 'unifiedpush', 'up'],
  poll: ['x-poll', 'poll', 'po'],
  since: ['x-since', 'since', 'si'],
  id: ['x-id', 'id'],
} as const

/** Those that were given, trimmed and not empty. */
export type Given = { [Name in keyof typeof aliases]?: string }

/** HTTP has a Priority header of its own (RFC 9218), which some clients send unasked. */
const HTTP_PRIORITY = /^u=\d(,\s*(i|\d))?$/

/** A header wins over the query. `headers` are as Node reads them: one character to a byte. */
export function readParameters(headers: NodeJS.Dict<string[]>, query: URLSearchParams): Given {
  const header = (name: string): string => {
    const bytes = Buffer.from(headers[name]?.[0] ?? '', 'latin1')
    // Python and JavaScript send a title such as "Café" as Latin-1. A header is read as UTF-8 if it has one valid
    // multi-byte character.
    const text = decodeWords(bytes.toString(/[^\p{ASCII}\ufffd]/u.test(bytes.toString()) ? 'utf8' : 'latin1'))
    return name === 'priority' && HTTP_PRIORITY.test(text) ? '' : text
  }
  return Object.fromEntries(
    Object.entries(aliases).flatMap(([parameter, names]) => {
      const values = [...names.map(header), ...names.map((name) => query.get(name) ?? '')]
      const value = values.map((text) => text.trim()).find(Boolean)
      return value ? [[parameter, value]] : []
    }),
  )
}

export const isOn = (value = ''): boolean => /^(1|yes|true)$/i.test(value)

export function priorityOf(text: string): number {
  const priority = parsePriority(text)
  if (!priority) throw new Refusal('priority')
  return priority
}
