// Fails if the registry has an advisory for a library that ships. Most of those are devDependencies, because they are
// bundled, so "npm audit --omit=dev" would pass over them.
import { spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { shippedLibraries } from './licenses.ts'

interface Vulnerability {
  name: string
  /** The folders of the affected copies. */
  nodes: string[]
  /** Its own advisories, and the names of the dependencies through which it is affected. */
  via: (string | { severity: string; title: string; url: string })[]
}

const { stdout, stderr } = spawnSync('npm', ['audit', '--json', '--include=dev'], { encoding: 'utf8' })
const report: { vulnerabilities?: Record<string, Vulnerability>; message?: string } = JSON.parse(stdout || '{}')
if (!report.vulnerabilities && !report.message) throw new Error(`npm audit failed: ${stderr}`)
const shipped = new Set((await shippedLibraries()).map(({ name, version }) => `${name}@${version}`))
const { packages } = JSON.parse(readFileSync('package-lock.json', 'utf8'))

const advisories = Object.values(report.vulnerabilities ?? {})
  .filter(({ name, nodes }) => nodes.some((folder) => shipped.has(`${name}@${packages[folder]?.version}`)))
  .flatMap(({ name, via }) =>
    via.flatMap((cause) =>
      typeof cause === 'string' ? [] : `${name}: ${cause.severity}: ${cause.title} ${cause.url}`,
    ),
  )

if (!report.vulnerabilities) console.warn(`Not audited, because the registry did not answer: ${report.message}`)
else console.log(advisories.join('\n') || `No advisories for the ${shipped.size} libraries that ship.`)
process.exitCode = advisories.length > 0 ? 1 : 0
