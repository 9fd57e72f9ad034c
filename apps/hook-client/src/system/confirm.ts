import { createInterface } from 'node:readline'
import { Problem } from './problem.ts'
import { say } from './terminal.ts'
import { words } from './words.ts'

export interface Dialogue {
  /** Asks until the answer is yes or no. Throws when standard input ends first. */
  confirm(question: string): Promise<boolean>
  close(): void
}

/** All of a command's questions share one reader, because piped input arrives all at once. */
export function openDialogue(): Dialogue {
  const reader = createInterface({ input: process.stdin, terminal: false })
  const lines = reader[Symbol.asyncIterator]()
  return {
    async confirm(question) {
      for (;;) {
        process.stdout.write(`${question} [y/n] `)
        const line = await lines.next()
        if (!process.stdin.isTTY) say()
        if (line.done) throw new Problem(words.noAnswer)
        const answer = line.value.normalize('NFKC').trim().toLowerCase()
        if (['y', 'yes', 'はい'].includes(answer)) return true
        if (['n', 'no', 'いいえ'].includes(answer)) return false
        say(words.yesOrNo)
      }
    },
    close: () => reader.close(),
  }
}
