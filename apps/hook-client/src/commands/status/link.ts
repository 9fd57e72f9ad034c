import { basename } from 'node:path'
import * as v from 'valibot'
import { callLink } from '../../link/client.ts'
import { placeOf } from '../../link/place.ts'
import { Summary } from '../../link/summary.ts'
import { words } from './words.ts'

/** The link and its conversations, as rows of a label and a text. */
export async function linkRows(machine: string | undefined): Promise<[string, string][]> {
  const reply = await callLink(placeOf(machine), '/status', '')
  const summary = v.safeParse(v.pipe(v.string(), v.parseJson(), Summary), reply)
  if (!summary.success) return machine ? [[words.link, words.noLink]] : []
  const { version, pid, conversations } = summary.output
  return [
    [words.link, words.linkRuns(version, pid)],
    ...conversations.map(({ state, agent, root, title }): [string, string] => [
      words.conversation,
      [words.states[state], agent, basename(root), title].filter(Boolean).join(' · '),
    ]),
  ]
}
