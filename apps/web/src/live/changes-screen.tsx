import '../styles/conversation.css'
import type { ComponentChildren, JSX } from 'preact'
import { useMemo, useState } from 'preact/hooks'
import type { ChangedFile } from '#protocol'
import { Lines } from '../cards/lines.tsx'
import { Stat } from '../cards/stat.tsx'
import type { Conversation } from '../store/conversations.ts'
import { addToDraft } from '../store/messages.ts'
import { useSession } from '../store/session.ts'
import { IconButton } from '../ui/icon-button.tsx'
import { PageHead } from '../ui/page.tsx'
import { usePaged } from '../ui/paged.tsx'
import { Exact } from '../ui/visible.tsx'
import { Dock } from './dock.tsx'
import { FileButton, fetchFile } from './file-buttons.tsx'
import { ask, can, useTarget } from './instruct.ts'
import { Pending } from './pending.tsx'
import { lineNumbers, quoteOf } from './quote.ts'
import { SentMessage } from './sent-message.tsx'
import { useMessages } from './use-messages.ts'
import { useResult } from './use-result.ts'
import { t } from './words.ts'

const FILES_AT_FIRST = 100

/** The project's uncommitted changes. They are asked for again whenever the conversation's state changes. */
export function ChangesScreen({ id }: { id: string }): JSX.Element {
  const conversation = useSession().store.conversations.value.find(({ key }) => key === id)
  const target = useTarget(conversation)
  const changes = useResult(() => ask(target, { kind: 'changes' }), [target?.link, conversation?.state])
  const { files = [], total } = changes.result ?? {}
  const [shown, more] = usePaged('files', files, FILES_AT_FIRST)
  return (
    <div class="chat">
      <div class="chat-head">
        <PageHead title={t.changes.title} back={`#/conversation/${id}`}>
          <IconButton icon="refresh" label={t.changes.refresh} onClick={changes.reload} />
        </PageHead>
      </div>
      <div class="changes stack">
        <Pending of={changes} />
        {total !== undefined && <small class="inset">{total > 0 ? t.changes.files(total) : t.changes.none}</small>}
        {conversation && shown.length > 0 && (
          <ul class="changed-files">
            {shown.map((file) => (
              <Changed key={file.path} file={file} conversation={conversation} isAlone={total === 1} />
            ))}
          </ul>
        )}
        {more}
        {!more && total !== undefined && total > files.length && (
          <small class="inset">{t.changes.unlisted(total - files.length)}</small>
        )}
      </div>
      <div class="chat-foot">
        {conversation && <LastSent conversation={conversation} />}
        {conversation && <Dock conversation={conversation} />}
      </div>
    </div>
  )
}

/** What became of the last message that was sent from this screen. */
function LastSent({ conversation }: { conversation: Conversation }): JSX.Element | null {
  const target = useTarget(conversation)
  const [openedAt] = useState(Date.now)
  const message = useMessages(conversation).findLast(({ at }) => at >= openedAt)
  return message ? <SentMessage key={message.id} message={message} conversation={conversation} target={target} /> : null
}

interface ChangedProps {
  file: ChangedFile
  conversation: Conversation
}

function Changed({ file, conversation, isAlone }: ChangedProps & { isAlone: boolean }): JSX.Element {
  const [isOpen, setOpen] = useState(isAlone)
  const { path, change, added, removed = 0, withheld } = file
  const start = path.lastIndexOf('/') + 1
  return (
    <li>
      <button type="button" class="file" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <span class="name">
          <small>
            <Exact text={path.slice(0, start)} />
          </small>
          <Exact text={path.slice(start)} />
        </span>
        {change !== 'modified' && <small> {t.changes[change]} </small>}
        {added !== undefined && <Stat added={added} removed={removed} />}
      </button>
      {isOpen && (
        <div class="stack tight">
          {withheld ? <p class="note">{t.changes.withheld}</p> : <Diff file={file} conversation={conversation} />}
        </div>
      )}
    </li>
  )
}

function Diff({ file, conversation }: ChangedProps): JSX.Element {
  const { path } = file
  const target = useTarget(conversation)
  const loading = useResult(() => ask(target, { kind: 'diff', path }), [file])
  const { diff = '', cut, binary } = loading.result ?? {}
  const lines = useMemo(() => diff.split('\n'), [diff])
  const numbers = useMemo(() => lineNumbers(lines), [lines])
  const canQuote = can(conversation, 'say')

  function quotable(content: ComponentChildren, index: number): ComponentChildren {
    const number = numbers[index]
    if (number === undefined || !canQuote) return content
    const quote = (): void => addToDraft(conversation.key, quoteOf(path, number, lines[index] ?? ''))
    return (
      <button type="button" class="diff-line" data-number={number} onClick={quote}>
        <span>{content}</span>
      </button>
    )
  }

  return (
    <>
      {diff && <Lines text={diff} isDiff language={path} wrap={quotable} />}
      {diff && canQuote && <small>{t.changes.quoteHint}</small>}
      {binary && <small>{t.changes.binary}</small>}
      {cut && <small>{t.cut}</small>}
      <Pending of={loading} />
      {loading.result && file.change !== 'deleted' && (
        <FileButton path={path} label={t.changes.open} load={(transfer) => fetchFile(target, path, transfer)} />
      )}
    </>
  )
}
