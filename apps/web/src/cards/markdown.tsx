import '../styles/markdown.css'
import { Marked, type MarkedToken, type Token, type Tokens } from 'marked'
import { type ComponentChildren, h, type JSX } from 'preact'
import { useMemo, useState } from 'preact/hooks'
import { Exact, Prose } from '../ui/visible.tsx'
import { Lines } from './lines.tsx'
import { isQuickToParse } from './markdown-cost.ts'
import { isLiteral } from './markdown-marks.ts'
import { Link } from './text.tsx'
import { t } from './words.ts'

// A link definition renders as nothing, and so could hide a sentence: it stays a paragraph.
const marked = new Marked({ tokenizer: { def: () => undefined } })

/** Past these, a phone has no width left for the words, and the part is shown as it was written. */
const DEEPEST = 5
const MOST_COLUMNS = 6

/** Markdown as elements that are built here, never from HTML. It fetches no image, and leaves out no word. */
export function Markdown({ text }: { text: string | undefined }): JSX.Element {
  return useMemo(() => <div class="markdown">{renderMarkdown(text ?? '')}</div>, [text])
}

/** As `Markdown`, with the text as it was written one tap away wherever the two could differ. */
export function MarkdownWithSource({ text = '' }: { text: string | undefined }): JSX.Element {
  const [isSource, setSource] = useState(false)
  return (
    <div>
      {isSource ? <Lines text={text} /> : <Markdown text={text} />}
      {/[*~`#|[>=+]|^\s*[-_\d]/m.test(text) && (
        <button type="button" class="quiet source" aria-pressed={isSource} onClick={() => setSource(!isSource)}>
          {t.card.source}
        </button>
      )}
    </div>
  )
}

export function renderMarkdown(text: string): ComponentChildren {
  try {
    return isQuickToParse(text) ? marked.lexer(text).map(block) : <Lines text={text} />
  } catch {
    // Nested deeper than the stack allows.
    return <Lines text={text} />
  }
}

const block = (token: Token): ComponentChildren =>
  fitsWithin(DEEPEST, token as MarkedToken) ? node(token as MarkedToken) : <Lines text={token.raw.trimEnd()} />

function fitsWithin(depth: number, token: MarkedToken): boolean {
  // In a table each column needs room, as each level of a list or a quote does.
  if (token.type === 'table') return token.header.length + DEEPEST - depth <= MOST_COLUMNS
  if (token.type !== 'list' && token.type !== 'blockquote') return true
  const parts = token.type === 'list' ? token.items.flatMap(({ tokens }) => tokens) : token.tokens
  return depth > 0 && parts.every((part) => fitsWithin(depth - 1, part as MarkedToken))
}

const nodes = (tokens: Token[]): ComponentChildren =>
  (tokens as MarkedToken[]).map((token, index) =>
    isLiteral(token, tokens[index - 1]?.raw ?? '', tokens[index + 1]?.raw ?? '') ? (
      <Prose text={token.raw} />
    ) : (
      node(token)
    ),
  )

function node(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case 'space':
      return null
    case 'heading':
      return h(`h${Math.min(token.depth + 2, 6)}`, null, nodes(token.tokens))
    case 'paragraph':
      return <p>{nodes(token.tokens)}</p>
    case 'blockquote':
    case 'strong':
    case 'em':
    case 'del':
      return h(token.type, null, nodes(token.tokens))
    case 'br':
      // A backslash at the end of a line may be the end of a Windows path.
      return [token.raw.trim(), h('br', null)]
    case 'hr':
      return <hr />
    case 'list':
      return list(token)
    case 'checkbox':
      return token.checked ? '☑ ' : '☐ '
    case 'code':
      return (
        <div>
          {token.lang && (
            <small>
              <Exact text={token.lang} />
            </small>
          )}
          <Lines text={token.text} language={token.lang} isDiff={token.lang === 'diff'} />
        </div>
      )
    case 'codespan':
      return (
        <code>
          <Exact text={token.text} />
        </code>
      )
    case 'link':
    case 'image':
      return (
        <>
          <Link href={token.href}>{token.text && token.text !== token.href ? nodes(token.tokens) : undefined}</Link>
          {token.title && <Prose text={` “${token.title}”`} />}
        </>
      )
    case 'table':
      return table(token)
    case 'text':
      return token.tokens ? nodes(token.tokens) : <Prose text={token.text} />
    case 'html':
      return token.block ? <Lines text={token.raw.trimEnd()} /> : <Prose text={token.raw} />
    default:
      return <Prose text={token.raw} />
  }
}

/** Steps keep their written numbers, by which a plan refers to them, unless all have the same one. */
function list({ ordered, start, items }: Tokens.List): JSX.Element {
  const numbers = items.map(({ raw }) => Number.parseInt(raw, 10))
  const isNumbered = ordered && new Set(numbers).size > 1
  const digits = String(isNumbered ? Math.max(...numbers) : Number(start) + items.length - 1).length
  return h(
    ordered ? 'ol' : 'ul',
    ordered ? { start, style: { paddingLeft: `${digits + 1.5}ch` } } : null,
    items.map(({ tokens }, index) => h('li', isNumbered ? { value: numbers[index] } : null, nodes(tokens))),
  )
}

function table({ header, rows, raw }: Tokens.Table): JSX.Element {
  const words = (text: string): string => text.replace(/[\s|:\\-]/g, '')
  // The lexer drops the cells that a row has beyond its header's.
  const kept = [header, ...rows].flat().map(({ text }) => text)
  if (words(kept.join('')) !== words(raw)) return <Lines text={raw.trimEnd()} />
  const row = (cells: Tokens.TableCell[], tag: 'th' | 'td'): JSX.Element => (
    <tr>{cells.map(({ tokens, align }) => h(tag, { style: { textAlign: align } }, nodes(tokens)))}</tr>
  )
  return (
    <table>
      <thead>{row(header, 'th')}</thead>
      <tbody>{rows.map((cells) => row(cells, 'td'))}</tbody>
    </table>
  )
}
