import { join } from 'node:path'
import * as v from 'valibot'
import type { Rule } from '#protocol'
import { claudeHome } from './sessions.ts'

/** A rule as the card shows it, and the agent's own suggestion to send back if it is adopted. */
export interface Offer {
  rule: Rule
  suggestion: unknown
}

const destination = v.picklist(['session', 'localSettings', 'projectSettings', 'userSettings'])

// Strict, because a suggestion with a part that the card cannot show must not be offered.
const Suggestion = v.variant('type', [
  v.strictObject({
    type: v.literal('addRules'),
    behavior: v.literal('allow'),
    rules: v.array(v.strictObject({ toolName: v.string(), ruleContent: v.optional(v.string()) })),
    destination,
  }),
  v.strictObject({ type: v.literal('addDirectories'), directories: v.array(v.string()), destination }),
  v.strictObject({ type: v.literal('setMode'), mode: v.string(), destination }),
])

export function offersOf(suggestions: unknown[], env: NodeJS.ProcessEnv): Offer[] {
  const files = {
    session: undefined,
    localSettings: '.claude/settings.local.json',
    projectSettings: '.claude/settings.json',
    userSettings: join(claudeHome(env), 'settings.json'),
  }
  return suggestions
    .filter((suggestion) => v.is(Suggestion, suggestion))
    .map((suggestion) => ({ suggestion, rule: { ...effectOf(suggestion), savedIn: files[suggestion.destination] } }))
}

function effectOf(suggestion: v.InferOutput<typeof Suggestion>): Pick<Rule, 'effect' | 'text'> {
  switch (suggestion.type) {
    case 'addRules':
      return {
        effect: 'allow',
        text: suggestion.rules
          .map(({ toolName, ruleContent }) => (ruleContent ? `${toolName}(${ruleContent})` : toolName))
          .join('\n'),
      }
    case 'addDirectories':
      return { effect: 'directory', text: suggestion.directories.join('\n') }
    case 'setMode':
      return { effect: 'mode', text: suggestion.mode }
  }
}
