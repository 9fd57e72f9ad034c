import type { JSX } from 'preact'
import { Facts, Origin, When } from '../cards/facts.tsx'
import { t as cardsWords } from '../cards/words.ts'
import { lookUp } from '../language/language.ts'
import { AddButton } from '../pairing/add-button.tsx'
import { byProject, type Conversation } from '../store/conversations.ts'
import { useSession } from '../store/session.ts'
import { Icon } from '../ui/icon.tsx'
import { usePaged } from '../ui/paged.tsx'
import { Prose } from '../ui/visible.tsx'
import { t } from './words.ts'

export function ConversationList(): JSX.Element {
  const { store } = useSession()
  const [conversations, more] = usePaged(store.conversations.value, 30)
  const hasMachine = store.hasMachine.value
  return (
    <nav class="conversations stack" aria-labelledby="conversations">
      <h2 class="heading" id="conversations">
        {t.inbox.conversations}
      </h2>
      {conversations.length === 0 && <p class="empty">{t.inbox.noConversations}</p>}
      {byProject(conversations).map(({ key, machine, project, conversations: own }) => (
        <section key={key} class="group">
          <h3>
            <Origin machine={machine} project={project} />
          </h3>
          <ul class="rows">
            {own.map((conversation) => (
              <Row key={conversation.key} conversation={conversation} />
            ))}
          </ul>
        </section>
      ))}
      {more}
      <div class="adders">
        {hasMachine && <AddButton kind="machine" />}
        <AddButton kind="device" />
      </div>
    </nav>
  )
}

function Row({ conversation }: { conversation: Conversation }): JSX.Element {
  const { route, choices } = useSession()
  const { key, machine, thread, latest, context, prompt, activity } = conversation
  const { mutedMachines, mutedThreads } = choices.preferences.value
  const { kind, title, text } = latest.preview
  const summary = prompt ?? ((kind === 'message' && (title || text)) || lookUp(cardsWords.kinds, kind))
  return (
    <li>
      <a href={`#/conversation/${key}`} class="conversation" aria-current={route.value.id === key ? 'page' : undefined}>
        <span class="summary">
          <Prose text={summary ?? cardsWords.card.other} />
        </span>
        <When of={latest} />
        <span class="facts">
          <span class="activity" data-activity={activity}>
            {t.activities[activity]}
          </span>
          <Facts
            context={{ ...context, agent: activity === 'failed' ? context.agent : undefined, subagent: undefined }}
          />
          {(mutedThreads.includes(thread) || mutedMachines.includes(machine)) && (
            <span class="fact">
              <Icon name="muted" />
              {t.inbox.muted}
            </span>
          )}
        </span>
      </a>
    </li>
  )
}
