import { revealHidden } from '#protocol'

/** Prints a line. Control characters are spelled out, so that nobody's text can steer the terminal. */
export function say(text = ''): void {
  process.stdout.write(`${revealHidden(text)}\n`)
}

/** As `say`, on standard error. */
export function warn(text: string): void {
  process.stderr.write(`nodbell: ${revealHidden(text)}\n`)
}

/** Indented rows, with the second column aligned. */
export function columns(rows: readonly (readonly [string, string])[]): string {
  // Japanese characters are two cells wide.
  const width = (text: string): number => text.length + (text.match(/[\u3000-\u9fff\uff01-\uff60]/g)?.length ?? 0)
  const widest = Math.max(...rows.map(([first]) => width(first)))
  return rows.map(([first, second]) => `  ${first}${' '.repeat(widest - width(first))}  ${second}`).join('\n')
}
