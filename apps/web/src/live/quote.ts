/** The number of each line of a diff: in the old file for one that was removed, and otherwise in the new one. */
export function lineNumbers(diff: string[]): (number | undefined)[] {
  let [old, now] = [1, 1]
  return diff.map((line) => {
    const hunk = /^@@ -(\d+)(?:,\d+)? \+(\d+)/.exec(line)
    if (hunk) [old, now] = [Number(hunk[1]), Number(hunk[2])]
    if (line.startsWith('-')) return old++
    if (line.startsWith(' ')) old++
    return /^[ +]/.test(line) ? now++ : undefined
  })
}

/** A line of a diff as it goes into a message. The agent reads it, so it is the same in every language. */
export function quoteOf(path: string, number: number, line: string): string {
  return `${path}:${number}${line.startsWith('-') ? ' (removed)' : ''}\n> ${line.slice(1).trim()}\n`
}
