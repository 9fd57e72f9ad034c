// The client is one file that works wherever it is copied, and it starts for every event of an agent.
// Node parses all the code in a file before it runs any, which for the whole client takes as long as Node's own start.
// So the file holds the bundler's chunks as strings, and compiles each when it is first imported.
import { mkdir, writeFile } from 'node:fs/promises'
import { dirname } from 'node:path'
import { build } from 'rolldown'

const fileOf = (chunks: Record<string, string>): string => `#!/usr/bin/env node
const chunks = ${inAscii(JSON.stringify(chunks, null, 1))}
const loaded = {}
function load(name) {
  if (!Object.hasOwn(chunks, name)) return require(name)
  if (!loaded[name]) {
    const run = require('node:vm').compileFunction(chunks[name], ['require', 'exports'], { filename: name })
    run(load, (loaded[name] = {}))
  }
  return loaded[name]
}
load('./main.js')
`

/** Node reads and scans a file of ASCII faster. */
const inAscii = (json: string): string =>
  json.replace(/[^\n -~]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`)

/** Resolves to the source files that went into it. */
export async function bundleClient(entry: string, file: string): Promise<string[]> {
  const { output } = await build({
    input: { main: entry },
    platform: 'node',
    transform: { target: 'node20' },
    // jsonc-parser's CommonJS entry loads its parts in a way that no bundler can follow.
    resolve: { mainFields: ['module', 'main'] },
    // https-proxy-agent asks for it only when told to use Kerberos, which the client never does.
    external: ['kerberos'],
    write: false,
    output: { format: 'cjs', minify: true, chunkFileNames: '[name].js', dynamicImportInCjs: false },
  })
  const chunks = output.filter((part) => part.type === 'chunk')
  await mkdir(dirname(file), { recursive: true })
  await writeFile(file, fileOf(Object.fromEntries(chunks.map(({ fileName, code }) => [`./${fileName}`, code]))), {
    mode: 0o755,
  })
  return chunks.flatMap(({ moduleIds }) => moduleIds)
}
