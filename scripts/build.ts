// Builds dist/. With arguments (client, relay, web), only those parts.
import { cp, rm } from 'node:fs/promises'
import { build as esbuild } from 'esbuild'
import { type Rolldown, build as vite } from 'vite'
import { bundleClient } from './bundle-client.ts'
import { writeLicenses } from './licenses.ts'

const parts: Record<string, () => Promise<unknown>> = {
  async client() {
    await writeLicenses('client', await bundleClient('apps/hook-client/src/main.ts', 'dist/nodbell.cjs'))
  },

  async relay() {
    const { metafile } = await esbuild({
      bundle: true,
      platform: 'node',
      target: 'node20',
      mainFields: ['module', 'main'],
      logLevel: 'warning',
      metafile: true,
      entryPoints: ['apps/server/src/main.ts'],
      outfile: 'dist/nodbell-relay.js',
      format: 'esm',
      // PGlite finds its WebAssembly next to its own files.
      external: ['@electric-sql/pglite'],
      // web-push is CommonJS, and requires Node's built-in modules.
      banner: { js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);" },
    })
    await writeLicenses('relay', Object.keys(metafile.inputs))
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
