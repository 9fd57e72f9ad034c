// Builds dist/. With arguments (client, relay, web), only those parts.
import { cp, rm } from 'node:fs/promises'
import { type BuildOptions, build as esbuild } from 'esbuild'
import { type Rolldown, build as vite } from 'vite'
import { writeLicenses } from './licenses.ts'

const forNode: BuildOptions = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  // jsonc-parser's CommonJS entry loads its parts in a way that no bundler can follow.
  mainFields: ['module', 'main'],
  logLevel: 'warning',
}

async function bundle(part: string, options: BuildOptions): Promise<void> {
  const { metafile } = await esbuild({ ...forNode, ...options, metafile: true })
  await writeLicenses(part, Object.keys(metafile.inputs))
}

const parts: Record<string, () => Promise<unknown>> = {
  client: () =>
    bundle('client', {
      entryPoints: ['apps/hook-client/src/main.ts'],
      outfile: 'dist/nodbell.cjs',
      format: 'cjs',
      minify: true,
    }),

  async relay() {
    await bundle('relay', {
      entryPoints: ['apps/server/src/main.ts'],
      outfile: 'dist/nodbell-relay.js',
      format: 'esm',
      // PGlite finds its WebAssembly next to its own files.
      external: ['@electric-sql/pglite'],
      // web-push is CommonJS, and requires Node's built-in modules.
      banner: { js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);" },
    })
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
