import stringWidth from 'string-width'

/** Indented rows, with the second column aligned. */
export function columns(rows: readonly (readonly [string, string])[]): string {
  const widest = Math.max(...rows.map(([first]) => stringWidth(first)))
  return rows.map(([first, second]) => `  ${first}${' '.repeat(widest - stringWidth(first))}  ${second}`).join('\n')
}
