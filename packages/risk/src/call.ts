import type { RiskFlag } from '#protocol'
import type { Text } from './text.ts'

/** One program being started, and the analysis that its rule reports to. */
export interface Call {
  args: Text[]
  /** Its standard input, where that is a pipe, a here-document or a file. */
  input: Text | undefined
  flag(flag: RiskFlag): undefined
  /** Analyses a program that this one starts. Returns its output. */
  run(words: Text[]): Text
  /** Analyses shell source that this one runs. Returns its output. */
  evaluate(source: Text): Text
  /** The base names of the files that the command may have downloaded so far. */
  downloads: Set<string>
}

/** Analyses one call of a program. Returns the program's output, if that can be known without running it. */
export type Rule = (call: Call) => Text | undefined

/** Rules by program, from rows that each name several programs. */
export function byName(rows: Record<string, Rule>): [string, Rule][] {
  return Object.entries(rows).flatMap(([names, rule]) => names.split(' ').map((name): [string, Rule] => [name, rule]))
}
