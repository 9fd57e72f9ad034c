// The libraries that each part bundles. No package.json names them to a scanner, so a CycloneDX file does.
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'

/** A library, as CycloneDX describes one. */
export interface Component {
  type: 'library' | 'platform'
  name: string
  version: string
  purl: string
  licenses: { expression: string }[]
}

export const PARTS = ['client', 'relay', 'web']
export const NOTICE_SEPARATOR = `\n${'-'.repeat(80)}\n\n`

/** Writes PART.txt and PART.cdx.json in dist/licenses, for the packages that the shipped `files` came from. */
export async function writeLicenses(part: string, files: string[]): Promise<void> {
  const folders = new Set(files.flatMap((file) => /^[^\0]*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []))
  const libraries = await Promise.all([...folders].sort().map(readLibrary))
  await mkdir('dist/licenses', { recursive: true })
  await writeFile(`dist/licenses/${part}.txt`, libraries.map(({ notice }) => notice).join(NOTICE_SEPARATOR))
  await writeFile(`dist/licenses/${part}.cdx.json`, billOfMaterials(libraries.map(({ component }) => component)))
}

export function billOfMaterials(components: Component[]): string {
  return `${JSON.stringify({ bomFormat: 'CycloneDX', specVersion: '1.5', version: 1, components }, null, 2)}\n`
}

/** Those of all parts of the last build, each once. */
export async function shippedLibraries(): Promise<Component[]> {
  const bills = await Promise.all(PARTS.map((part) => readFile(`dist/licenses/${part}.cdx.json`, 'utf8')))
  const components: Component[] = bills.flatMap((bill) => JSON.parse(bill).components)
  return [...new Map(components.map((component) => [component.purl, component])).values()]
}

async function readLibrary(folder: string): Promise<{ notice: string; component: Component }> {
  const read = (name: string): Promise<string> => readFile(join(folder, name), 'utf8')
  const { name, version, license, author } = JSON.parse(await read('package.json'))
  const files = (await readdir(folder)).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
  if (!license && files.length === 0) throw new Error(`${name} names no licence, so it cannot be bundled.`)
  // Some packages only name their licence.
  const heading = [`${name} ${version}`, license, author?.name ?? author].filter(Boolean).join(', ')
  const texts = await Promise.all(files.map(read))
  const purl = `pkg:npm/${name.replace('@', '%40')}@${version}`
  return {
    notice: [heading, ...texts].map((text) => `${text.trim()}\n`).join('\n'),
    component: { type: 'library', name, version, purl, licenses: license ? [{ expression: license }] : [] },
  }
}
