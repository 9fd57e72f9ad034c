import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { brotliCompressSync, gzipSync } from 'node:zlib'
import type { Plugin } from 'vite'
import { filesIn } from './files.ts'

/** Writes .gz and .br beside each text file. Not beside index.html, which `export-web` edits. */
export function precompress(): Plugin {
  return {
    name: 'precompress',
    writeBundle: {
      sequential: true,
      async handler({ dir = '' }) {
        for (const file of await filesIn(dir)) {
          if (!/\.(js|css|svg|webmanifest)$/.test(file)) continue
          const path = join(dir, file)
          const bytes = await readFile(path)
          await writeFile(`${path}.gz`, gzipSync(bytes, { level: 9 }))
          await writeFile(`${path}.br`, brotliCompressSync(bytes))
        }
      },
    },
  }
}
