import '../styles/live.css'
import type { JSX } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { limits, type OrderOf, type ResultOf, randomId, revealHidden } from '#protocol'
import { keyOf } from '../store/conversations.ts'
import { save, saved } from '../store/saved.ts'
import { useSession } from '../store/session.ts'
import { Problem, useAction } from '../ui/action.tsx'
import { Copyable } from '../ui/copyable.tsx'
import { Icon } from '../ui/icon.tsx'
import { Page } from '../ui/page.tsx'
import { replace } from '../ui/routes.ts'
import { TextBox } from '../ui/text-box.tsx'
import { ask, instruct, resultOf, type Target } from './instruct.ts'
import { Pending } from './pending.tsx'
import { useResult } from './use-result.ts'
import { t } from './words.ts'

/** The form as it was left. The choices stay for the next conversation. */
interface Task {
  link?: string
  folder?: string
  agent?: string
  text?: string
  /** The last try, if no receipt came. The same order is then sent under the same id, so that it starts only once. */
  unconfirmed?: { id: string; order: string } | undefined
}

const KEY = 'new conversation'
const task = (): Task => saved(KEY) ?? {}
const change = (changes: Task): void => save(KEY, { ...task(), ...changes })

/** Until the user has chosen a machine, this many are asked whether they allow new conversations. */
const MOST_ASKED = 4

/** Returns the first of the links that allows new conversations, or failing that the first that has answered at all. */
function useBestLink(targets: Target[]): string | undefined {
  const [answers, setAnswers] = useState<{ link: string; isWilling: boolean }[]>([])
  const hasChoice = targets.length > 1
  useEffect(() => {
    for (const target of hasChoice ? targets.slice(0, MOST_ASKED) : []) {
      ask(target, { kind: 'folders' }).then(
        ({ folders }) => setAnswers((before) => [...before, { link: target.link, isWilling: folders.length > 0 }]),
        () => {},
      )
    }
  }, [hasChoice])
  return (answers.find(({ isWilling }) => isWilling) ?? answers[0])?.link
}

export function NewScreen(): JSX.Element {
  const { device, store } = useSession()
  const links = store.links.value
  const targetOf = ({ id, machine }: (typeof links)[number]): Target => ({ device, machine, link: id })
  const chosen = links.find(({ id }) => id === task().link)
  const best = useBestLink(chosen ? [] : links.map(targetOf))
  const link = chosen ?? links.find(({ id }) => id === best) ?? links[0]
  // Several hosts may share one machine's pairing, and each has a link of its own.
  const labelOf = (machine: string, id: string): string => {
    const siblings = links.filter((other) => other.machine === machine).map((other) => other.id)
    return store.nameOf(machine) + (siblings.length > 1 ? ` (${siblings.indexOf(id) + 1})` : '')
  }
  return (
    <Page title={t.start.title}>
      <div class="panel stack">
        {link && (
          <Choice
            label={t.start.machine}
            value={link.id}
            options={links.map(({ id, machine }) => [id, labelOf(machine, id)])}
            onChange={(id) => change({ link: id })}
          />
        )}
        <StartForm target={link && targetOf(link)} />
      </div>
    </Page>
  )
}

function StartForm({ target }: { target: Target | undefined }): JSX.Element {
  const { sync } = useSession()
  const action = useAction()
  const loading = useResult(
    async () => (target ? { ...(await ask(target, { kind: 'folders' })), link: target.link } : null),
    [target?.link],
  )
  const offer = loading.result?.link === target?.link ? loading.result : undefined
  const { folders, agents, order } = choicesIn(offer ?? undefined, task())
  const { text = '' } = task()
  const isTooLong = text.length > limits.messageCharacters

  async function start(): Promise<void> {
    if (!target || !order || !text.trim() || isTooLong) return
    const last = task().unconfirmed
    const attempt = { id: randomId(), order: JSON.stringify([target.link, order]) }
    const { id } = last?.order === attempt.order ? last : attempt
    change({ link: target.link, unconfirmed: { ...attempt, id } })
    const outcome = await instruct({ ...target, passkey: offer?.passkey }, order, { id, onQueued: () => {} })
    if (outcome.state === 'taken' || outcome.state === 'refused') change({ unconfirmed: undefined })
    const { conversation } = resultOf(outcome)
    if (task().text === text) change({ text: '' })
    await sync.refresh()
    if (location.hash === '#/new') replace(`#/conversation/${keyOf({ machine: target.machine, thread: conversation })}`)
  }

  return (
    <form class="stack" onSubmit={action.submit(start)} aria-busy={action.isBusy}>
      {target && <Pending of={{ ...loading, result: offer }} />}
      {(!target || offer?.folders.length === 0) && (
        <>
          <p>{target ? t.start.notAllowed(revealHidden(offer?.host ?? '')) : t.start.noMachine}</p>
          <Copyable text="nodbell config set start-in ~/projects" />
        </>
      )}
      {folders.length > 0 && agents.length === 0 && <p class="note warn">{t.start.noAgent}</p>}
      {order && (
        <>
          <Choice
            label={t.start.folder}
            value={order.folder}
            options={folders}
            onChange={(folder) => change({ folder })}
          />
          <Choice label={t.start.agent} value={order.agent} options={agents} onChange={(agent) => change({ agent })} />
        </>
      )}
      {(order || text) && (
        <>
          <TextBox label={t.message.label} hint={t.start.hint} value={text} onChange={(now) => change({ text: now })} />
          <button type="submit" class="primary" disabled={!order || !text.trim() || isTooLong || action.isBusy}>
            {offer?.passkey && <Icon name="key" />}
            {action.isBusy ? t.starting : t.send}
          </button>
        </>
      )}
      <Problem of={action.failure ?? (isTooLong && t.message.tooLong(limits.messageCharacters))} />
    </form>
  )
}

type Option = [value: string, label: string]

/** What the machine offers, and the order that the form would send. An earlier choice counts only if it is still offered. */
function choicesIn(
  offer: ResultOf<'folders'> | undefined,
  { folder: lastFolder, agent: lastAgent, text = '' }: Task,
): { folders: Option[]; agents: Option[]; order: OrderOf<'start'> | undefined } {
  const folders = (offer?.folders ?? []).flatMap(({ path, projects }): Option[] => [
    [path, path],
    ...projects.map((project): Option => [project, project.replace(path.replace(/[^/]*$/, ''), '')]),
  ])
  const agents = (offer?.agents ?? []).map(({ name, title }): Option => [name, title])
  const pick = (options: Option[], last?: string): string | undefined =>
    (options.find(([value]) => value === last) ?? options[0])?.[0]
  const [folder, agent] = [pick(folders, lastFolder), pick(agents, lastAgent)]
  return { folders, agents, order: folder && agent ? { kind: 'start', folder, agent, text } : undefined }
}

function Choice(props: {
  label: string
  value: string
  options: Option[]
  onChange(value: string): void
}): JSX.Element {
  return (
    <label class="field">
      <span>{props.label}</span>
      <select class="wide-select" value={props.value} onChange={(event) => props.onChange(event.currentTarget.value)}>
        {props.options.map(([value, label]) => (
          <option key={value} value={value}>
            {revealHidden(label)}
          </option>
        ))}
      </select>
    </label>
  )
}
