import type { JSX } from 'preact'
import type { Rule } from '#protocol'
import { lookUp } from '../language/language.ts'
import { Exact } from '../ui/visible.tsx'
import { t } from './input-words.ts'

/** What one line of a rule grants, and the pattern or path that it is about. A form that is not known is left whole. */
function inPlainWords(effect: Rule['effect'], text: string): [grant: string, what?: string] {
  const { rules } = t
  if (effect === 'directory') return [rules.directory, text]
  if (effect === 'mode') {
    const mode = lookUp(rules.modes, text)
    return mode ? [mode] : [rules.mode, text]
  }
  const forms: [RegExp, string][] = [
    [/^Bash\(([^*]+)[: ]\*\)$/, rules.prefix],
    [/^Bash\(([^*]+)\)$/, rules.command],
    [/^WebFetch\(domain:(.+)\)$/, rules.domain],
    [/^Read\((.+)\)$/, rules.read],
    [/^Edit\((.+)\)$/, rules.edit],
    [/^([\w-]+)$/, rules.tool],
  ]
  const form = forms.find(([pattern]) => pattern.test(text))
  return form ? [form[1], form[0].exec(text)?.[1]] : [rules.allow, text]
}

export function RuleText({ rule }: { rule: Rule }): JSX.Element {
  const lines = rule.text.split('\n').map((line) => inPlainWords(rule.effect, line))
  return (
    <span class="rule">
      {lines.map(([grant, what], index) => (
        <span key={index}>
          {grant}{' '}
          {what && (
            <code>
              <Exact text={what} />
            </code>
          )}
        </span>
      ))}
      <small>
        <Exact text={rule.savedIn ? t.rules.savedIn(rule.savedIn) : t.rules.forNow} />
      </small>
    </span>
  )
}
