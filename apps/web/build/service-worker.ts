import { createHash } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { build } from 'rolldown'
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
      const shell = { version: hash.digest('hex').slice(0, 16), files }
      await build({
        input: join(import.meta.dirname, '../src/worker/main.ts'),
        moduleTypes: { '.png': 'dataurl' },
        transform: { target: 'es2022', define: { SHELL: JSON.stringify(shell) } },
        output: { file: join(dir, 'sw.js'), format: 'iife', minify: true },
      })
    },
  }
}
