// Bundles the client and the relay. Each becomes one unminified file, in which a comment names every source file.
import { chmod } from 'node:fs/promises'
import { isBuiltin } from 'node:module'
import { type BuildOptions, build, type Plugin } from 'rolldown'

const BUILTIN = '\0builtin:'

/**
 * The bundler would load all of Node's modules at the top of the file, and `https` alone takes several milliseconds.
 * Wrapped in a module of its own, each is loaded together with the first command that uses it.
 */
const lazyBuiltins: Plugin = {
  name: 'lazy-builtins',
  resolveId: (id, importer) =>
    isBuiltin(id) && !importer?.startsWith(BUILTIN) ? BUILTIN + id.replace(/^node:/, '') : null,
  load: (id) => (id.startsWith(BUILTIN) ? `module.exports = require('node:${id.slice(BUILTIN.length)}')` : null),
}

/** An import that ends in `?raw` gives that module, bundled by itself, as text. The client carries Claude Code's mod so. */
const embeddedModules: Plugin = {
  name: 'embedded-modules',
  async load(id) {
    if (!id.endsWith('?raw')) return null
    const { output } = await build({ input: id.replace(/\?raw$/, ''), platform: 'neutral', write: false })
    return { code: `export default \`${output[0].code.replace(/[\\`]|\$\{/g, '\\$&')}\``, moduleType: 'js' }
  },
}

/** Resolves to the source files that went into it. */
async function bundle(input: string, file: string, format: 'cjs' | 'esm', more: BuildOptions): Promise<string[]> {
  const { output } = await build({
    input,
    platform: 'node',
    // For this target, regular expressions over sets of emoji are built when they are needed, and not at every start.
    transform: { target: 'es2023' },
    // Otherwise Node compiles every module at the start, though most commands use few of them.
    optimization: { pifeForModuleWrappers: false },
    // jsonc-parser's CommonJS entry loads its parts in a way that no bundler can follow.
    resolve: { mainFields: ['module', 'main'] },
    ...more,
    output: { file, format, codeSplitting: false },
  })
  await chmod(file, 0o755)
  return output[0].moduleIds
}

export function bundleClient(): Promise<string[]> {
  // https-proxy-agent asks for kerberos only when told to use it, which the client never does.
  return bundle('apps/hook-client/src/main.ts', 'dist/nodbell.cjs', 'cjs', {
    external: ['kerberos'],
    plugins: [lazyBuiltins, embeddedModules],
  })
}

export function bundleRelay(): Promise<string[]> {
  // PGlite finds its WebAssembly next to its own files.
  return bundle('apps/server/src/main.ts', 'dist/nodbell-relay.js', 'esm', { external: [/^@electric-sql\/pglite/] })
}
