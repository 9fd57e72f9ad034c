import '../styles/live.css'
import type { JSX } from 'preact'
import { useEffect, useRef, useState } from 'preact/hooks'
import { CommandName, isLive, type Status } from '#protocol'
import { lookUp } from '../language/language.ts'
import { type Conversation, keyOf } from '../store/conversations.ts'
import { addToDraft, messageDraft, setMessageDraft } from '../store/messages.ts'
import { useSession } from '../store/session.ts'
import { Problem, useAction } from '../ui/action.tsx'
import { ConfirmButton } from '../ui/confirm.tsx'
import { Icon } from '../ui/icon.tsx'
import { go, replace } from '../ui/routes.ts'
import { attachmentsOf, setAttachments } from './attachments.ts'
import { ContinueButton } from './continue-button.tsx'
import { Elapsed } from './elapsed.tsx'
import { ask, can, type Target, useTarget } from './instruct.ts'
import { MessageBox } from './message-box.tsx'
import { t } from './words.ts'

/** All that steers a conversation, at the bottom of the screen. It offers only what the status says can be done. */
export function Dock({ conversation }: { conversation: Conversation }): JSX.Element | null {
  const { key, status, state } = conversation
  const { screen } = useSession().route.value
  const target = useTarget(conversation)
  const [isMenuOpen, setMenuOpen] = useState(false)
  const stopping = useAction()
  const stoppedTurn = useRef<string>(undefined)
  const resuming = useAction()
  useSuccessor(conversation)
  if (!status) return null

  const offers = (ability: string): boolean => !!target && can(conversation, ability)
  const commands = screen === 'changes' ? [] : CommandName.options.filter(offers)
  const { turn } = status
  const note = noteOn(status, target)
  const resume = (): Promise<void> => resuming.run(() => ask(target, { kind: 'resume' }))
  function stop(running: string): void {
    stoppedTurn.current = running
    void stopping.run(() => ask(target, { kind: 'stop', turn: running }))
  }
  return (
    <section class="dock" aria-label={t.controls}>
      {isMenuOpen && commands.length > 0 && (
        <Commands names={commands} target={target} onDone={() => setMenuOpen(false)} />
      )}
      <Problem of={(stoppedTurn.current === turn && stopping.failure) || (offers('resume') && resuming.failure)} />
      <ContinueButton conversation={conversation} />
      {offers('resume') && (
        <button type="button" class="primary" disabled={resuming.isBusy} onClick={resume}>
          {resuming.isBusy ? t.starting : t.resume}
        </button>
      )}
      {status.next && (
        <a class="chip" href={`#/conversation/${keyOf({ ...conversation, thread: status.next })}`}>
          {t.next}
          <Icon name="next" />
        </a>
      )}
      {note && <small class="dock-note">{note}</small>}
      <div class="dock-tools">
        <small>{state === 'working' && <Elapsed since={status.since} />}</small>
        {offers('files') && screen !== 'changes' && (
          <button type="button" class="quiet" onClick={() => go(`#/changes/${key}`)}>
            {t.changes.title}
          </button>
        )}
        {commands.length > 0 && (
          <button
            type="button"
            class="round"
            aria-label={t.commands.title}
            title={t.commands.title}
            aria-expanded={isMenuOpen}
            onClick={() => setMenuOpen(!isMenuOpen)}
          >
            <Icon name="more" />
          </button>
        )}
        {offers('stop') && turn !== undefined && (
          <button type="button" class="stop" disabled={stopping.isBusy} onClick={() => stop(turn)}>
            <Icon name="stop" />
            {t.stop}
          </button>
        )}
      </div>
      <MessageBox conversation={conversation} />
    </section>
  )
}

/** What the user should know before typing: why nothing can be sent, what the machine has not allowed, or how words arrive. */
function noteOn({ state, restrictions, can, saysAs }: Status, target: Target | undefined): string {
  if (!isLive(state)) return ''
  if (!target) return t.offlineDraft
  const isNote = can.includes('say') && saysAs === 'note'
  return [...restrictions.map((name) => lookUp(t.restrictions, name)), isNote && t.asNote].filter(Boolean).join(' ')
}

/** When a clear gives the terminal to a new conversation while this one is open, the screen and the draft follow it. */
function useSuccessor(conversation: Conversation): void {
  const next = conversation.status?.next
  const { database } = useSession().device
  const atFirst = useRef(next)
  useEffect(() => {
    if (!next || atFirst.current) return
    const key = keyOf({ ...conversation, thread: next })
    addToDraft(key, messageDraft(conversation.key))
    setMessageDraft(conversation.key, '')
    void setAttachments(database, key, attachmentsOf(conversation.key))
    void setAttachments(database, conversation.key, [])
    replace(`#/conversation/${key}`)
  }, [next])
}

interface CommandsProps {
  names: CommandName[]
  target: Target | undefined
  onDone(): void
}

function Commands({ names, target, onDone }: CommandsProps): JSX.Element {
  const action = useAction()
  const run = (name: CommandName): Promise<void> => ask(target, { kind: 'command', name }).then(onDone)
  const { commands } = t
  return (
    <div class="commands" aria-busy={action.isBusy}>
      {names.map((name) =>
        name === 'clear' ? (
          <ConfirmButton key={name} label={commands.clear} {...commands.confirmClear} work={() => run(name)}>
            <p>{commands.clearText}</p>
          </ConfirmButton>
        ) : (
          <button
            key={name}
            type="button"
            class="quiet"
            disabled={action.isBusy}
            onClick={() => action.run(() => run(name))}
          >
            {commands[name]}
          </button>
        ),
      )}
      <Problem of={action.failure} />
    </div>
  )
}
