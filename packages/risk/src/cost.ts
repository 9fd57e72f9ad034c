// Estimates the cost of parsing before it starts, because the parser rescans a text once for each expansion that
// encloses it.

/** The parser follows no more levels than this. */
const PARSER_LEVELS = 256
/** Scanning this many characters takes as long as reading and judging one. */
const SCANS_PER_READ = 10
/** Each here-document that waits for its body makes the next one slower. */
const MOST_HERE_DOCUMENTS = 1000

const OPENER = /[$<>@?*+!]\(|\$[{[]/g
/** An expansion that is certain to close before another opens, such as `${HOME}` or `$(dirname "$0")`. */
const FLAT = /\$\{[^{}()'"`\\[]*\}|[$<>@?*+!]\((?:(?!case\b)[^()'"`\\#<{[]|"[^"()`\\{[]*"|'[^'()]*')*\)/g

/** An upper bound on the work of parsing this source, in characters read. */
export function parserCost(source: string): number {
  const count = (pattern: RegExp): number => source.match(pattern)?.length ?? 0
  if (count(/<</g) > MOST_HERE_DOCUMENTS) return Infinity
  const levels = Math.min(count(OPENER) - count(FLAT), PARSER_LEVELS)
  return source.length * (1 + levels / SCANS_PER_READ)
}
