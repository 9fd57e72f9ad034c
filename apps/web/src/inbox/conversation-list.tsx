import type { JSX } from 'preact'
import { Origin } from '../cards/origin.tsx'
import { roughly } from '../language/time.ts'
import { common } from '../language/words.ts'
import { AddButton } from '../pairing/add-button.tsx'
import type { Conversation } from '../store/conversations.ts'
import { messagesTo } from '../store/messages.ts'
import { useSession } from '../store/session.ts'
import { isTrouble } from '../store/sync.ts'
import { Icon } from '../ui/icon.tsx'
import { usePaged } from '../ui/paged.tsx'
import { go } from '../ui/routes.ts'
import { Prose } from '../ui/visible.tsx'
import { Gist } from './gist.tsx'
import { t } from './words.ts'

export function ConversationList(): JSX.Element {
  const { store, sync } = useSession()
  const all = store.conversations.value
  const scripts = all.filter(({ isScript }) => isScript)
  const [conversations, more] = usePaged(
    'conversations',
    all.filter(({ isScript }) => !isScript),
    20,
  )
  return (
    <nav class="conversations stack" aria-labelledby="conversations">
      {scripts.length > 0 && <Messages from={scripts} />}
      <section class="group">
        <header class="list-head">
          <h2 id="conversations">{t.home.conversations}</h2>
          {store.hasMachine.value && !isTrouble(sync.failure.value) && (
            <button type="button" class="quiet" onClick={() => go('#/new')}>
              <Icon name="plus" />
              {t.home.newConversation}
            </button>
          )}
        </header>
        {conversations.length === 0 ? (
          <p class="empty">{t.home.noConversations}</p>
        ) : (
          <ul class="rows">
            {conversations.map((conversation) => (
              <Row key={conversation.key} conversation={conversation} />
            ))}
          </ul>
        )}
      </section>
      {more}
      <div class="adders">
        {store.hasMachine.value && <AddButton kind="machine" />}
        <AddButton kind="device" />
      </div>
    </nav>
  )
}

/** All that scripts have sent takes one row, which shows the newest. */
function Messages({ from }: { from: Conversation[] }): JSX.Element {
  const { route } = useSession()
  const { latest } = from.reduce((one, other) => ((other.latest?.at ?? 0) > (one.latest?.at ?? 0) ? other : one))
  return (
    <div class="rows">
      <a href="#/messages" class="messages" aria-current={route.value.screen === 'messages' ? 'page' : undefined}>
        <strong>{t.home.messages}</strong>
        <small class="clipped">{latest && <Gist of={latest} />}</small>
        {from.some(({ isUnread }) => isUnread) && <Unread />}
        <Icon name="next" />
      </a>
    </div>
  )
}

function Row({ conversation }: { conversation: Conversation }): JSX.Element {
  const { route, choices, now } = useSession()
  const { key, machine, thread, context, status, latest, waiting, state, since, isUnread } = conversation
  const { mutedMachines, mutedThreads } = choices.preferences.value
  const hasFailed = !!status?.failure && latest?.kind === 'failed'
  const kind = state === 'idle' || state === 'ended' ? 'said' : 'message'
  const unsent = waiting ? undefined : unsentIn(conversation)
  const line = waiting?.preview ?? unsent ?? (status?.line && !hasFailed ? { kind, text: status.line } : latest)
  return (
    <li>
      <a href={`#/conversation/${key}`} class="item" aria-current={route.value.id === key ? 'page' : undefined}>
        <strong class="clipped">
          <Title of={conversation} />
        </strong>
        <span class="state" data-state={state}>
          {t.states[state]}
        </span>
        <small class="clipped">
          <Origin machine={machine} project={context.project} />
          {context.branch && <Prose text={` · ${context.branch}`} />}
        </small>
        <small class="aside">
          {(mutedThreads.includes(thread) || mutedMachines.includes(machine)) && (
            <>
              <Icon name="muted" />
              <span class="spoken">{t.home.muted}</span>
            </>
          )}
          <time dateTime={new Date(since).toISOString()}>{roughly(now.value - since) ?? common.time.now}</time>
        </small>
        <small class={hasFailed || unsent ? 'clipped last wrong' : 'clipped last'}>{line && <Gist of={line} />}</small>
        {isUnread && <Unread />}
      </a>
    </li>
  )
}

/** The last message, if the agent may not have it. Whoever sent it and locked the phone would otherwise wait in vain. */
function unsentIn(conversation: Conversation): { kind: string; title: string; text: string } | undefined {
  const last = messagesTo(conversation).at(-1)
  if (last?.state !== 'unconfirmed' && last?.state !== 'refused') return undefined
  return { kind: 'message', title: t.home.unsent[last.state], text: last.text }
}

export function Title({ of: { title, context, machine } }: { of: Conversation }): JSX.Element {
  const { nameOf } = useSession().store
  return <Prose text={title || context.project || nameOf(machine)} />
}

const Unread = (): JSX.Element => <span class="unread" role="img" aria-label={t.home.unread} />
