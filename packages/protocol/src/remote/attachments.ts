// A message's files reach the agent as lines at the end of its prompt, which then come back to the app in the feed.
import * as v from 'valibot'

const LINE = /^Attached file ("(?:[^"\\]|\\.)*"): \/.*\/attachment-\d+(?:\.\w+)?$/s
const Name = v.pipe(v.string(), v.parseJson(), v.string())

export const attachmentLine = (name: string, path: string): string => `Attached file ${JSON.stringify(name)}: ${path}`

/** Separates what the user wrote from the names of the files that came with it. */
export function splitAttachments(prompt: string): { words: string; names: string[] } {
  const lines = prompt.split('\n')
  const names: string[] = []
  for (;;) {
    const name = v.safeParse(Name, LINE.exec(lines.at(-1) ?? '')?.[1])
    if (!name.success) return { words: lines.join('\n').trimEnd(), names }
    names.unshift(name.output)
    lines.pop()
  }
}
