import { existsSync } from 'node:fs'
import { cp, readdir, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { OperatorError } from '../system/errors.ts'
import { contentPolicy, IMMUTABLE, securityHeaders } from './headers.ts'

const RELAY_TAG = /<meta name="nodbell-relay" content=""\s*\/?>/

/** Copies the app for a static host, bound to one relay. The target may hold an earlier export, but nothing else. */
export async function exportWeb(source: string, target: string, relay: string): Promise<void> {
  const page = existsSync(source) ? await readFile(join(source, 'index.html'), 'utf8') : ''
  if (!RELAY_TAG.test(page)) throw new OperatorError('The app has not been built. Run "npm run build" first.')
  if (!(await isFreeOrExport(target)))
    throw new OperatorError(`${target} holds other files. Name a new or empty folder.`)

  // Precompressed files are left out. They would lack the relay's address, and static hosts compress files themselves.
  await cp(source, target, { recursive: true, filter: (path) => !/\.(br|gz)$/.test(path) })
  const tags = [
    `<meta http-equiv="Content-Security-Policy" content="${contentPolicy(relay)}">`,
    `<meta name="nodbell-relay" content="${relay}">`,
  ]
  await writeFile(
    join(target, 'index.html'),
    page.replace(RELAY_TAG, () => tags.join('')),
  )
  const headers = Object.entries(securityHeaders(relay)).map(([name, value]) => `  ${name}: ${value}\n`)
  await writeFile(join(target, '_headers'), `/*\n${headers.join('')}/assets/*\n  Cache-Control: ${IMMUTABLE}\n`)
}

async function isFreeOrExport(folder: string): Promise<boolean> {
  const names = existsSync(folder) ? (await readdir(folder)).filter((name) => !name.startsWith('.')) : []
  if (names.length === 0) return true
  // The app's source and its build have this tag too, but there it names no relay.
  const page = names.includes('index.html') ? await readFile(join(folder, 'index.html'), 'utf8') : ''
  return /<meta name="nodbell-relay" content="[^"]/.test(page)
}
