import { type Preview, revealHidden } from '#protocol'
import { names } from '../cards/kind-words.ts'
import { t as cardsWords } from '../cards/words.ts'
import { lookUp } from '../language/language.ts'
import { PLAIN_TITLE } from '../store/tray.ts'
import { splitProse, withoutMarks } from '../ui/prose.ts'
import { t } from './words.ts'

/** A notification, before the platform's own fields are added. */
export interface Note {
  title: string
  body: string
  route: string
  /** The id of the event that it is about. */
  tag?: string
  actions?: { action: 'allow' | 'deny' | 'reply'; title: string; type?: 'text'; placeholder?: string }[]
  requireInteraction?: boolean
}

export interface Display {
  hideDetails: boolean
  offersAllow: boolean
  isReminder: boolean
}

/** Kinds whose text is code, in which even a wide space must be spelled out. */
const exactKinds = ['command', 'file', 'tool']

export function eventNote(id: string, machine: string, preview: Preview, display: Display): Note {
  const { kind, request, urgency, context, flags, title, text } = preview
  const canDeny = request && kind !== 'finished'
  const canAllow = canDeny && preview.oneTap && display.offersAllow && !display.hideDetails
  const [no, yes] =
    kind === 'confirm'
      ? [cardsWords.answer.no, cardsWords.answer.yes]
      : [cardsWords.answer.deny, cardsWords.answer.allow]
  const note: Omit<Note, 'title' | 'body'> = {
    tag: id,
    route: `#/event/${id}`,
    requireInteraction: urgency === 'high',
    actions: [
      ...(canAllow ? [{ action: 'allow', title: yes } as const] : []),
      ...(canDeny ? [{ action: 'deny', title: no } as const] : []),
    ],
  }
  const lead = display.isReminder ? `${t.notification.reminder} · ` : ''
  if (display.hideDetails)
    return {
      ...note,
      title: PLAIN_TITLE,
      body: lead + (urgency === 'high' ? t.notification.needsYou : t.notification.news),
    }

  const heading = kind === 'failed' ? (lookUp(names.failures, title) ?? title) : title
  const words = kind === 'lost' ? cardsWords.card.lost : withoutMarks(kind, text)
  const said = [heading, words].filter(Boolean).join(kind === 'message' ? '\n' : ': ')
  // A command stands alone, so that the narrowest lock screen has the whole line for it.
  const label = ['command', 'confirm', 'message'].includes(kind) ? undefined : lookUp(names.kinds, kind)
  const who = (kind === 'failed' || kind === 'attention') && (context.subagent ?? context.agent)
  const warnings = flags.length > 0 && `⚠ ${flags.map((flag) => lookUp(cardsWords.flags, flag) ?? flag).join(' · ')}`
  const body = [warnings, [who, label, said].filter(Boolean).join(' · ')].filter(Boolean).join('\n')
  return {
    ...note,
    title: lead + revealHidden([machine, context.project].filter(Boolean).join(' / ')),
    body: exactKinds.includes(kind) || preview.oneTap ? revealHidden(body) : splitProse(body).join(''),
  }
}
