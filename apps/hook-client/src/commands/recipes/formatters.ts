import { existsSync } from 'node:fs'
import { dirname, extname, join } from 'node:path'
import which from 'which'
import { readText } from '../../system/files.ts'

interface Formatter {
  program: string
  extensions: string
  /** Files that show that a folder's project uses it, each with what it must contain. */
  signs: Record<string, RegExp>
  args(sign: string): string[]
}

const any = (...names: string[]): Record<string, RegExp> => Object.fromEntries(names.map((name) => [name, /^/]))
const WEB = 'js jsx mjs cjs ts tsx mts cts json jsonc css'
const PRETTIER_CONFIGS = ['', '.json', '.yaml', '.yml', '.json5', '.toml', '.js', '.cjs', '.mjs', '.ts'].flatMap(
  (end) => [`.prettierrc${end}`, `prettier.config${end}`],
)

/** Where a folder shows signs of two, the earlier one wins. None of them fetches anything to format a file. */
const formatters: Formatter[] = [
  {
    program: 'biome',
    extensions: `${WEB} graphql`,
    signs: any('biome.json', 'biome.jsonc'),
    args: () => ['format', '--write', '--no-errors-on-unmatched'],
  },
  {
    program: 'prettier',
    extensions: `${WEB} json5 scss less html vue svelte astro md mdx yaml yml graphql`,
    signs: { ...any(...PRETTIER_CONFIGS, 'node_modules/.bin/prettier'), 'package.json': /"prettier"\s*:/ },
    args: () => ['--write', '--ignore-unknown'],
  },
  { program: 'deno', extensions: `${WEB} md`, signs: any('deno.json', 'deno.jsonc'), args: () => ['fmt'] },
  { program: 'black', extensions: 'py pyi', signs: { 'pyproject.toml': /^\[tool\.black\b/m }, args: () => ['--quiet'] },
  {
    program: 'ruff',
    extensions: 'py pyi',
    signs: { ...any('ruff.toml', '.ruff.toml'), 'pyproject.toml': /^\[tool\.ruff\b/m },
    args: () => ['format', '--force-exclude'],
  },
  { program: 'gofmt', extensions: 'go', signs: any('go.mod'), args: () => ['-w'] },
  {
    program: 'rustfmt',
    extensions: 'rs',
    signs: { 'Cargo.toml': /^edition\s*=\s*"/m },
    args: (cargo) => ['--edition', /^edition\s*=\s*"(\d+)"/m.exec(cargo)?.[1] ?? '2021'],
  },
  {
    program: 'clang-format',
    extensions: 'c h cc cpp cxx hpp m mm',
    signs: any('.clang-format', '_clang-format'),
    args: () => ['-i'],
  },
  { program: 'stylua', extensions: 'lua', signs: any('stylua.toml', '.stylua.toml'), args: () => [] },
  { program: 'mix', extensions: 'ex exs', signs: any('.formatter.exs'), args: () => ['format'] },
  { program: 'terraform', extensions: 'tf tfvars', signs: any('.terraform.lock.hcl'), args: () => ['fmt'] },
]

export interface Formatting {
  program: string
  args: string[]
  cwd: string
}

/** The formatter that is set up nearest to the file, if it is installed. The file must be inside `top`. */
export function findFormatter(file: string, top: string): Formatting | undefined {
  const folders: string[] = []
  for (let folder = file; folder !== top && folder !== dirname(folder); folders.push(folder)) folder = dirname(folder)
  const extension = extname(file).slice(1).toLowerCase()
  const able = formatters.filter(({ extensions }) => extensions.split(' ').includes(extension))

  for (const cwd of folders) {
    for (const { program: name, signs, args } of able) {
      const texts = Object.entries(signs).map(([sign, pattern]) => [readText(join(cwd, sign)), pattern] as const)
      const sign = texts.find(([text, pattern]) => text !== undefined && pattern.test(text))?.[0]
      if (sign === undefined) continue
      // Another formatter would undo this one's style, so a missing program ends the search.
      const program = installed(name, folders)
      return program ? { program, args: [...args(sign), file], cwd } : undefined
    }
  }
  return undefined
}

/** The project's own copy comes before one on the PATH. */
function installed(program: string, folders: string[]): string | null {
  const own = folders.flatMap((folder) =>
    ['node_modules/.bin', '.venv/bin', 'venv/bin'].map((bin) => join(folder, bin, program)),
  )
  return own.find((path) => existsSync(path)) ?? which.sync(program, { nothrow: true })
}
