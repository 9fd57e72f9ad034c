// Builds dist/. With arguments (client, relay, web), only those parts.
import { cp, rm } from 'node:fs/promises'
import { type Rolldown, build as vite } from 'vite'
import { bundleClient, bundleRelay } from './bundle.ts'
import { writeLicenses } from './licenses.ts'

const parts: Record<string, () => Promise<unknown>> = {
  async client() {
    await writeLicenses('client', await bundleClient())
  },

  async relay() {
    // PGlite is not in the bundle, and ships beside it.
    await writeLicenses('relay', [...(await bundleRelay()), 'node_modules/@electric-sql/pglite'])
    await rm('dist/drizzle', { recursive: true, force: true })
    await cp('drizzle', 'dist/drizzle', { recursive: true })
  },

  async web() {
    const { output } = (await vite({ root: 'apps/web', logLevel: 'warn' })) as Rolldown.RolldownOutput
    await writeLicenses(
      'web',
      output.flatMap((file) => (file.type === 'chunk' ? file.moduleIds : [])),
    )
  },
}

const wanted = process.argv.slice(2)
await Promise.all(
  Object.entries(parts)
    .filter(([name]) => wanted.length === 0 || wanted.includes(name))
    .map(([, build]) => build()),
)
