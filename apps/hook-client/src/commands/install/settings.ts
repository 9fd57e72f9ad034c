import { dirname } from 'node:path'
import { type Node, type ParseError, parseTree, printParseErrorCode, stripComments } from 'jsonc-parser'
import { type FoundHook, hooksOf } from '../../agents/hook-settings.ts'
import { type AgentSetup, scopes } from '../../agents/setup.ts'
import { setups } from '../../agents/setups.ts'
import { Problem } from '../../system/problem.ts'
import { append, insideOf, type JsonPath, nodeAt, withInside, without } from './json-text.ts'
import { words } from './words.ts'

export type NewHook = Omit<FoundHook, 'path'>

/** Settings being edited. */
export interface EditedSettings {
  /** Valid JSON, without a byte order mark. */
  text: string
  /**
   * The text inside each array or object that was empty before the install, by its path. Uninstalling must leave those
   * in place.
   */
  empties: Record<string, string>
}

/** The agent that reads this settings file. */
export const agentOf = (file: string): AgentSetup | undefined =>
  setups.find((setup) => scopes.some((scope) => setup.settingsFile(scope, dirname(dirname(file))) === file))

/** Throws a `Problem` that names the line and the column. Comments are an error unless the agent accepts them. */
export function checkSettings(text: string, file: string): void {
  const refuse = (offset: number, cause: string): never => {
    const lines = text.slice(0, offset).split(/\r\n|\n|\r/)
    throw new Problem(words.invalid(file, lines.length, (lines.at(-1) as string).length + 1, cause))
  }
  const errors: ParseError[] = []
  let root: Node | undefined
  try {
    root = parseTree(text, errors, { disallowComments: !agentOf(file)?.takesComments })
  } catch {
    refuse(0, words.tooDeep)
  }
  const [first] = errors
  if (first) {
    const isTrailingComma =
      /^[\]}]/.test(text.slice(first.offset)) && text.slice(0, first.offset).trimEnd().endsWith(',')
    if (isTrailingComma) refuse(text.lastIndexOf(',', first.offset), words.trailingComma)
    refuse(first.offset, printParseErrorCode(first.error) === 'InvalidCommentToken' ? words.comment : words.notJson)
  }
  if (root?.type !== 'object') refuse(root?.offset ?? 0, words.notObject)
  const hooks = nodeAt(text, ['hooks'])
  if (hooks && hooks.type !== 'object') refuse(hooks.offset, words.hooksNotObject)
}

export const hooksIn = (text: string): FoundHook[] => hooksOf(JSON.parse(stripComments(text)))

/** Adds the hook in a group of its own, after all others of its event. */
export function addHook(draft: EditedSettings, { event, matcher, hook }: NewHook, file: string): void {
  const path = ['hooks', event]
  let value: unknown = { matcher, hooks: [hook] }
  let key: string | undefined
  let container = nodeAt(draft.text, path)
  if (container && container.type !== 'array') throw new Problem(words.notList(file, event))
  while (!container) {
    value = key === undefined ? [value] : { [key]: value }
    key = path.pop()
    container = nodeAt(draft.text, path)
  }
  if (!container.children?.length) draft.empties[path.join('.')] = insideOf(draft.text, container)
  draft.text = append(draft.text, container, value, key)
}

/** Takes the hook out, and with it each container that was there only to hold it. */
export function removeHook(draft: EditedSettings, { path }: FoundHook): void {
  // A group whose last hook is removed is removed too, whatever other keys it has.
  const isAlone = nodeAt(draft.text, path.slice(0, -1))?.children?.length === 1
  remove(draft, isAlone ? path.slice(0, -2) : path)
}

function remove(draft: EditedSettings, path: JsonPath): void {
  const outer = path.slice(0, -1)
  const [value, container] = [nodeAt(draft.text, path), nodeAt(draft.text, outer)]
  if (!value || !container) return
  const inside = draft.empties[outer.join('.')]
  if (container.children?.length !== 1) draft.text = without(draft.text, value)
  else if (inside === undefined && outer.length > 0) remove(draft, outer)
  else {
    draft.text = withInside(draft.text, container, inside ?? '')
    delete draft.empties[outer.join('.')]
  }
}
