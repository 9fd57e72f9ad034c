// Syntax colours. This module and its grammars are loaded on demand, after the plain text is on the screen.
import '../styles/colours.css'
import bash from 'highlight.js/lib/languages/bash'
import c from 'highlight.js/lib/languages/c'
import cpp from 'highlight.js/lib/languages/cpp'
import csharp from 'highlight.js/lib/languages/csharp'
import css from 'highlight.js/lib/languages/css'
import dockerfile from 'highlight.js/lib/languages/dockerfile'
import go from 'highlight.js/lib/languages/go'
import ini from 'highlight.js/lib/languages/ini'
import java from 'highlight.js/lib/languages/java'
import json from 'highlight.js/lib/languages/json'
import kotlin from 'highlight.js/lib/languages/kotlin'
import makefile from 'highlight.js/lib/languages/makefile'
import php from 'highlight.js/lib/languages/php'
import python from 'highlight.js/lib/languages/python'
import ruby from 'highlight.js/lib/languages/ruby'
import rust from 'highlight.js/lib/languages/rust'
import sql from 'highlight.js/lib/languages/sql'
import swift from 'highlight.js/lib/languages/swift'
import typescript from 'highlight.js/lib/languages/typescript'
import xml from 'highlight.js/lib/languages/xml'
import yaml from 'highlight.js/lib/languages/yaml'
import { createLowlight } from 'lowlight'
import { KiB } from '#protocol'

const lowlight = createLowlight({
  ...{ bash, c, cpp, csharp, css, dockerfile, go, ini, java, json, kotlin, makefile, php, python, ruby, rust, sql },
  ...{ swift, typescript, xml, yaml },
})
lowlight.registerAlias({
  typescript: ['javascript', 'js', 'jsx', 'mjs', 'cjs'],
  bash: ['shell'],
  xml: ['vue', 'svelte'],
})

/** Some grammars take quadratic time on odd text, so a larger block, or one with a longer line, stays plain. */
const MOST_CHARACTERS = 24 * KiB
const LONGEST_LINE = 500

/** A run of text, with the grammar's name for it, such as `keyword`. */
export interface Span {
  text: string
  role?: string | undefined
}

type Node = ReturnType<typeof lowlight.highlight>['children'][number]

function spansOf(node: Node, role?: string): Span[] {
  if (node.type === 'text') return [{ text: node.value, role }]
  if (node.type !== 'element') return []
  const [name] = node.properties.className as string[]
  return node.children.flatMap((child) => spansOf(child, name?.replace('hljs-', '')))
}

function colourCode(lines: string[], language: string): Span[][] {
  const coloured: Span[][] = [[]]
  for (const { text, role } of lowlight.highlight(language, lines.join('\n')).children.flatMap((top) => spansOf(top))) {
    for (const [index, part] of text.split('\n').entries()) {
      if (index > 0) coloured.push([])
      coloured.at(-1)?.push({ text: part, role })
    }
  }
  return coloured
}

/** Each side of each hunk is coloured by itself, so that a quote that was removed does not spill into what was added. */
function colourDiff(lines: string[], language: string): Span[][] {
  const coloured: Span[][] = lines.map((text) => [{ text }])
  const hunks: { mark: string; code: string; at: number }[][] = [[]]
  for (const [at, line] of lines.entries()) {
    if (/^[ +-]/.test(line)) hunks.at(-1)?.push({ mark: line.charAt(0), code: line.slice(1), at })
    else hunks.push([])
  }
  for (const hunk of hunks) {
    for (const other of ['+', '-']) {
      const side = hunk.filter(({ mark }) => mark !== other)
      const code = side.map((line) => line.code)
      const spans = colourCode(code, language)
      for (const [index, { mark, at }] of side.entries()) coloured[at] = [{ text: mark }, ...(spans[index] ?? [])]
    }
  }
  return coloured
}

/** A span that ended inside a surrogate pair would show one character as two broken ones. */
const spells = (line: string, spans: Span[] = []): boolean =>
  spans.map(({ text }) => text).join('') === line && !spans.some(({ text }) => /^[\udc00-\udfff]/.test(text))

/**
 * The spans of each line, which always spell that very line. `hint` is a language's name or a file's path.
 * Returns undefined where the text stays plain.
 */
export function colour(lines: string[], hint: string, isDiff: boolean): Span[][] | undefined {
  const language = hint.split(/[./]/).at(-1)?.toLowerCase() ?? ''
  const isCheap = lines.every(({ length }) => length <= LONGEST_LINE) && lines.join('').length <= MOST_CHARACTERS
  if (!isCheap || !/^[\w+#]+$/.test(language) || !lowlight.registered(language)) return undefined
  const coloured = (isDiff ? colourDiff : colourCode)(lines, language)
  return lines.map((text, index) => (spells(text, coloured[index]) ? (coloured[index] ?? []) : [{ text }]))
}
