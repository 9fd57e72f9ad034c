// Gathers all that is published, from the last build, in dist/release or in the folder that is given.
// NODBELL_RELEASE_URL says where it will be served. install.sh and "nodbell upgrade" then need not be told.
import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, join, resolve } from 'node:path'
import manifest from '../package.json'
import { buildExecutable } from './executable.ts'
import { billOfMaterials, type Component, NOTICE_SEPARATOR, PARTS, shippedLibraries } from './licenses.ts'

const folder = resolve(process.argv[2] ?? 'dist/release')
const address = process.env.NODBELL_RELEASE_URL ?? ''
const read = (path: string): string => readFileSync(path, 'utf8')
const write = (name: string, text: string, mode = 0o644): void => writeFileSync(join(folder, name), text, { mode })

/** The package as it is installed: built, and with no script that npm would want to run. */
function packTarball(stage: string): void {
  const { scripts: _scripts, devDependencies: _development, imports: _imports, ...published } = manifest
  const built = readdirSync('dist').filter((name) => name !== 'release')
  const bundled = manifest.bundleDependencies.map((name) => `node_modules/${name}`)
  for (const path of ['README.md', 'LICENSE', ...built.map((name) => `dist/${name}`), ...bundled]) {
    cpSync(path, join(stage, path), { recursive: true })
  }
  writeFileSync(join(stage, 'package.json'), JSON.stringify(published, null, 2))
  if (address) writeFileSync(join(stage, 'dist/.nodbell-source'), address)
  execFileSync('npm', ['pack', '--loglevel=warn', '--pack-destination', folder], { cwd: stage })
}

async function writeNotices(): Promise<void> {
  const version = process.versions.node
  const purl = `pkg:generic/node@${version}`
  const node: Component = { type: 'platform', name: 'node', version, purl, licenses: [{ expression: 'MIT' }] }
  write('nodbell.cdx.json', billOfMaterials([...(await shippedLibraries()), node]))

  const beside = ['LICENSE', 'share/doc/nodejs/LICENSE'].map((path) => join(process.execPath, '../..', path))
  const nodeLicense =
    beside.filter(existsSync).map(read)[0] ?? `https://github.com/nodejs/node/blob/v${version}/LICENSE\n`
  const libraries = PARTS.flatMap((part) => read(`dist/licenses/${part}.txt`).split(NOTICE_SEPARATOR))
  const notices = [`nodbell ${manifest.version}\n\n${read('LICENSE')}`, ...new Set(libraries)]
  write(
    'licenses.txt',
    [...notices, `node ${version}, inside the executables\n\n${nodeLicense}`].join(NOTICE_SEPARATOR),
  )
}

/** In the format of `sha256sum`. */
function writeChecksums(): void {
  const hashOf = (name: string): string =>
    createHash('sha256')
      .update(readFileSync(join(folder, name)))
      .digest('hex')
  write(
    'SHA256SUMS',
    readdirSync(folder)
      .map((name) => `${hashOf(name)}  ${name}\n`)
      .join(''),
  )
}

if (/['\s]/.test(address)) throw new Error('NODBELL_RELEASE_URL must not hold quotes or spaces.')
if (basename(folder) !== 'release') throw new Error(`${folder} would be emptied, so it must be named "release".`)
rmSync(folder, { recursive: true, force: true })
mkdirSync(folder, { recursive: true })
const scratch = mkdtempSync(join(tmpdir(), 'nodbell-release-'))
try {
  packTarball(join(scratch, 'package'))
  buildExecutable('dist/nodbell.cjs', join(folder, `nodbell-${process.platform}-${process.arch}`), scratch)
} finally {
  rmSync(scratch, { recursive: true })
}
write('nodbell.cjs', read('dist/nodbell.cjs'), 0o755)
write(
  'install.sh',
  read('install.sh').replace(/^published=''$/m, () => `published='${address}'`),
  0o755,
)
await writeNotices()
writeChecksums()
console.log(`${folder}:\n${read(join(folder, 'SHA256SUMS'))}`)
