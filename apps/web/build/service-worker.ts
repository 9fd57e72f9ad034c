import { createHash } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { build } from 'esbuild'
import type { Plugin } from 'vite'
import { filesIn } from './files.ts'

/** Writes sw.js as one classic script, which names the built files and changes whenever one of them does. */
export function serviceWorker(): Plugin {
  return {
    name: 'service-worker',
    async writeBundle({ dir = '' }) {
      const files = await filesIn(dir)
      const hash = createHash('sha256')
      for (const file of files) hash.update(await readFile(join(dir, file)))
      await build({
        entryPoints: [join(import.meta.dirname, '../src/worker/main.ts')],
        outfile: join(dir, 'sw.js'),
        bundle: true,
        minify: true,
        charset: 'utf8',
        target: 'es2022',
        define: { SHELL: JSON.stringify({ version: hash.digest('hex').slice(0, 16), files }) },
      })
    },
  }
}
