import { cut, type Decision, type EventDraft, fits, isOneTap, revealHidden, summarize } from '#protocol'
import { words } from './words.ts'

/** What a notification says: plain text, with no control character but the tabs and line feeds of `text`. */
export interface Banner {
  title: string
  text: string
  /** `waiting` stays on the screen, and `urgent` may also break through Do Not Disturb. */
  weight: 'passing' | 'waiting' | 'urgent'
}

export interface Button {
  label: string
  decision: Decision
}

const PROJECT_BYTES = 48
const TEXT_BYTES = 600

export function bannerOf({ body: { subject, flags = [] }, context, request, urgency }: EventDraft): Banner {
  const { title, text } = summarize(subject)
  const heading = subject.kind === 'message' ? [title] : [words.headings[subject.kind], title]
  const parts = [context.project && cut(context.project, PROJECT_BYTES), ...heading].filter(Boolean)
  // Hidden characters are spelled out in anything that can be approved. Other text keeps its emoji and wide spaces.
  const clean = request && subject.kind !== 'finished' ? revealHidden : withoutControls
  const warning = flags.length > 0 ? `${words.flagged}\n` : ''
  const isUrgent = subject.kind === 'message' && subject.priority === 5
  return {
    title: clean(parts.join(' · ') || 'nodbell').replace(/[\t\n]/g, ' '),
    text: warning + clean(cut(text, TEXT_BYTES)),
    weight: isUrgent ? 'urgent' : urgency === 'high' ? 'waiting' : 'passing',
  }
}

/**
 * Deny is offered whenever the request allows it. It comes first, because a desktop may make the first button its
 * default.
 */
export function buttonsOf({ body, root }: EventDraft): Button[] {
  const isQuestion = body.subject.kind === 'confirm'
  const deny: Button = { label: isQuestion ? words.no : words.deny, decision: { kind: 'deny' } }
  const allow: Button = { label: isQuestion ? words.yes : words.allow, decision: { kind: 'allow' } }
  return (isOneTap(body, root) ? [deny, allow] : [deny]).filter(({ decision }) => fits(body, decision))
}

const withoutControls = (text: string): string => text.replace(/(?![\t\n])[\p{Cc}\p{Bidi_Control}]/gu, '')
