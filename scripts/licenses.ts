import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'

/** Writes dist/licenses/PART.txt, with the licence of each package that one of the bundled `files` came from. */
export async function writeLicenses(part: string, files: string[]): Promise<void> {
  const folders = new Set(files.flatMap((file) => /^[^\0]*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []))
  const notices = await Promise.all([...folders].sort().map(noticeOf))
  await mkdir('dist/licenses', { recursive: true })
  await writeFile(`dist/licenses/${part}.txt`, notices.join(`\n${'-'.repeat(80)}\n\n`))
}

async function noticeOf(folder: string): Promise<string> {
  const read = (name: string): Promise<string> => readFile(join(folder, name), 'utf8')
  const { name, version, license, author } = JSON.parse(await read('package.json'))
  const files = (await readdir(folder)).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
  if (!license && files.length === 0) throw new Error(`${name} names no licence, so it cannot be bundled.`)
  // Some packages only name their licence.
  const heading = [`${name} ${version}`, license, author?.name ?? author].filter(Boolean).join(', ')
  const texts = await Promise.all(files.map(read))
  return [heading, ...texts].map((text) => `${text.trim()}\n`).join('\n')
}
