import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { repository } from '../rigs/programs.ts'

export const pages = [
  'README.md',
  'README.ja.md',
  ...readdirSync(join(repository, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
]

export const read = (page: string): string => readFileSync(join(repository, page), 'utf8')

/** The text below a heading, up to the next one of any level. */
export function section(page: string, heading: string): string {
  const [, below] = read(page).split(`# ${heading}\n`)
  if (below === undefined) throw new Error(`${page} has no heading "${heading}".`)
  return below.split(/^#+ /m)[0] as string
}

/** The cells of each table row that has code in it. */
export function rows(text: string): string[][] {
  return text
    .split('\n')
    .filter((line) => line.startsWith('|') && line.includes('`'))
    .map((line) =>
      line
        .split('|')
        .slice(1, -1)
        .map((cell) => cell.trim()),
    )
}

export const codeIn = (text = ''): string[] => [...text.matchAll(/`([^`]+)`/g)].map(([, code]) => code as string)

/** The lines of a page's `sh` blocks, without their comments. */
export function shellLines(page: string): string[] {
  return [...read(page).matchAll(/^ *```sh\n(.*?)^ *```/gms)]
    .flatMap(([, block = '']) => block.split('\n').map((line) => line.replace(/\s+# .*/, '').trim()))
    .filter(Boolean)
}
