import type { JSX } from 'preact'
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks'
import type { FeedEntry } from '#protocol'
import { Entry } from '../cards/entry.tsx'
import { Fact } from '../cards/facts.tsx'
import { Lines } from '../cards/lines.tsx'
import { Markdown } from '../cards/markdown.tsx'
import { verbOf } from '../cards/outcome-text.ts'
import { t as cardWords } from '../cards/words.ts'
import type { StoredEvent } from '../store/stored-event.ts'
import { Problem, useAction } from '../ui/action.tsx'
import { Icon } from '../ui/icon.tsx'
import { Exact, Prose } from '../ui/visible.tsx'
import { Elapsed } from './elapsed.tsx'
import { NamedFiles } from './file-buttons.tsx'
import { ask, type Target } from './instruct.ts'
import { Pending } from './pending.tsx'
import { PromptText } from './prompt-text.tsx'
import { useResult } from './use-result.ts'
import { t } from './words.ts'

interface RowProps<Kind = FeedEntry['kind']> {
  entry: Extract<FeedEntry, { kind: Kind }>
  /** The request for this tool call, once that has been settled. The call's line stands for both. */
  request: StoredEvent | undefined
  target: Target | undefined
  /** The conversation is known to be working now, so a call that has not ended is running. */
  isWorking: boolean
  opensFiles: boolean
  /** This prompt is a message from this device. */
  isOwn: boolean
  /** The entry before it is from another agent, so a subagent is named. */
  isNewSpeaker: boolean
}

/** One entry of the transcript. All of it is untrusted: it stays text, and loads nothing. */
export function FeedRow(props: RowProps): JSX.Element {
  const { entry, request, target, isWorking, opensFiles, isOwn, isNewSpeaker } = props
  // Streaming text draws the screen several times a second, and a long transcript must not be drawn again with it.
  return useMemo(() => <Row {...props} />, [entry, request, target?.link, isWorking, opensFiles, isOwn, isNewSpeaker])
}

function Row(props: RowProps): JSX.Element {
  const { entry } = props
  return (
    <div class="feed-row" data-kind={entry.kind} data-subagent={!!entry.subagent}>
      {props.isNewSpeaker && <Fact icon="agent" label={cardWords.context.subagent} text={entry.subagent} />}
      {entry.kind === 'tool' && <ToolLine {...props} entry={entry} />}
      {(entry.kind === 'prompt' || entry.kind === 'text') && <Words {...props} entry={entry} />}
      {entry.kind === 'note' && (
        <p class={entry.note === 'error' ? 'note danger' : 'divider'}>
          <Prose text={[t.notes[entry.note], entry.text].filter(Boolean).join(' · ')} />
        </p>
      )}
    </div>
  )
}

function Words({ entry, target, opensFiles, isOwn }: RowProps<'prompt' | 'text'>): JSX.Element {
  const [whole, setWhole] = useState<{ input: string; cut?: boolean | undefined }>()
  const action = useAction()
  const text = whole?.input ?? entry.text
  const showAll = (): Promise<void> => ask(target, { kind: 'detail', entry: entry.id }).then(setWhole)
  return (
    <>
      {entry.kind === 'prompt' ? (
        <p class="prompt">
          <PromptText text={text} />
        </p>
      ) : (
        <Markdown text={text} />
      )}
      {isOwn && <small class="receipt">{t.message.taken}</small>}
      {entry.kind === 'text' && opensFiles && <NamedFiles text={text} target={target} />}
      {entry.cut && !whole && (
        <button type="button" class="quiet" disabled={action.isBusy} onClick={() => action.run(showAll)}>
          {t.showAll}
        </button>
      )}
      {whole?.cut && <small>{t.cut}</small>}
      <Problem of={action.failure} />
    </>
  )
}

const icons = { running: 'clock', done: 'check', failed: 'warning', denied: 'close' } as const

function ToolLine({ entry, request, target, isWorking }: RowProps<'tool'>): JSX.Element {
  const [isOpen, setOpen] = useState(false)
  const { name, summary } = entry
  const decision = request?.answer?.decision
  // The agent records a call that was denied as one that failed.
  const state = decision?.kind === 'deny' ? 'denied' : entry.state
  const isRunning = state === 'running' && isWorking
  const startedAt = request?.receipt?.at ?? entry.at

  // When the request's card goes, the keyboard's place moves from it to this line.
  const line = useRef<HTMLButtonElement>(null)
  useLayoutEffect(() => {
    if (request && document.activeElement === document.body) line.current?.focus({ preventScroll: true })
  }, [request?.id])

  return (
    <>
      <button
        ref={line}
        type="button"
        class="one-line"
        data-state={isRunning || state !== 'running' ? state : undefined}
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      >
        <Icon name={icons[state]} />
        <span>
          <Exact text={name} />{' '}
        </span>
        <code>
          <Exact text={summary} />
        </code>
        {(isRunning || state === 'failed') && <span class="spoken"> {t.tool[isRunning ? 'running' : 'failed']}</span>}
        {request && decision && !isRunning && <span class="answered"> {verbOf(request)}</span>}
        {isRunning && startedAt !== undefined && <Elapsed since={startedAt} />}
      </button>
      {isOpen && request && <Entry event={request} />}
      {isOpen && <ToolDetail entry={entry} target={target} />}
    </>
  )
}

function ToolDetail({ entry, target }: Pick<RowProps<'tool'>, 'entry' | 'target'>): JSX.Element {
  const detail = useResult(() => ask(target, { kind: 'detail', entry: entry.id }), [entry.state])
  const { input, result, cut } = detail.result ?? {}
  return (
    <div class="panel stack tight detail">
      {input !== undefined && (
        <>
          <small>{t.tool.input}</small>
          <Lines text={input} language={input.startsWith('{') ? 'json' : undefined} />
        </>
      )}
      {result !== undefined && (
        <>
          <small>{t.tool.result}</small>
          <Lines text={result} />
        </>
      )}
      {cut && <small>{t.cut}</small>}
      <Pending of={detail} />
    </div>
  )
}
