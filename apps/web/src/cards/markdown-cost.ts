const LONGEST = 256 * 1024
/** About a tenth of a second at worst. */
const MOST_PAIRS = 4_000_000

/** Whether the lexer would be quick. Within one paragraph or item, it may try each emphasis mark against all others. */
export function isQuickToParse(markdown: string): boolean {
  if (markdown.length > LONGEST) return false
  const runs = markdown.split(/\n(?= {0,8}(?:\n|[-*+] \S|1\. \S|#{1,6} ))/)
  return runs.reduce((pairs, run) => pairs + (run.match(/[*_~]/g)?.length ?? 0) ** 2, 0) <= MOST_PAIRS
}
