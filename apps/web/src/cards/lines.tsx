import type { ComponentChildren, JSX } from 'preact'
import { useEffect, useMemo, useRef, useState } from 'preact/hooks'
import { revealHidden } from '#protocol'
import { Exact } from '../ui/visible.tsx'
import type { Span } from './colours.ts'

const BLOCK_LINES = 200
const LONGEST_LARGE_COMMAND = 160
const changes: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk', '\\': 'hunk' }

/** An `@@` line without numbers may be all that says that a file is deleted or moved. */
const roleOf = (line: string): string | undefined => (/^@@ [^-]/.test(line) ? 'caption' : changes[line.charAt(0)])

interface LinesProps {
  text: string
  isDiff?: boolean
  isCommand?: boolean
  /** A language's name or a file's path, which chooses the syntax colours. */
  language?: string | undefined
  /** Wraps the content of a line, which it is given with the line's index. */
  wrap?(content: ComponentChildren, index: number): ComponentChildren
}

/** Code or a diff, whole and wrapped. All of the text is in the page, but only what is near the screen is laid out. */
export function Lines(props: LinesProps): JSX.Element {
  const { text, isDiff, isCommand } = props
  const blocks = useMemo(() => {
    const lines = (isDiff ? text.replace(/\n$/, '') : text).split('\n')
    return Array.from({ length: Math.ceil(lines.length / BLOCK_LINES) }, (_, index) =>
      lines.slice(index * BLOCK_LINES, (index + 1) * BLOCK_LINES),
    )
  }, [text])
  const isLarge = !!isCommand && text.length < LONGEST_LARGE_COMMAND
  return (
    <div
      class={isDiff ? 'lines diff' : isLarge ? 'lines large' : 'lines'}
      data-command={isCommand || undefined}
      translate={false}
      dir="ltr"
    >
      {blocks.map((lines, index) => (
        <Block key={index} {...props} lines={lines} start={index * BLOCK_LINES} isLarge={isLarge} />
      ))}
    </div>
  )
}

interface BlockProps extends LinesProps {
  lines: string[]
  start: number
  isLarge: boolean
}

function Block({ lines, start, isLarge, isDiff = false, language, wrap }: BlockProps): JSX.Element {
  const block = useRef<HTMLDivElement>(null)
  const [isNear, setNear] = useState(start === 0)
  useEffect(() => {
    if (isNear || !block.current) return
    const observer = new IntersectionObserver((entries) => setNear(entries.some((entry) => entry.isIntersecting)), {
      rootMargin: '100%',
    })
    observer.observe(block.current)
    return () => observer.disconnect()
  }, [isNear])
  const colours = useColours(lines, isNear ? language : undefined, isDiff)

  function draw(line: string, index: number): JSX.Element {
    const content = isLarge ? words(line) : (colours?.[index]?.map(coloured) ?? <Exact text={line} />)
    return (
      <div key={index} class={isDiff ? roleOf(line) : undefined}>
        {wrap ? wrap(content, start + index) : content}
      </div>
    )
  }

  return (
    <div
      ref={block}
      class={start === 0 ? undefined : 'far'}
      style={{ containIntrinsicBlockSize: `auto ${lines.length * 1.5}em` }}
    >
      {isNear ? lines.map(draw) : revealHidden(lines.join('\n'))}
    </div>
  )
}

/** Returns undefined until the highlighter has arrived, and for good if it cannot be fetched. */
function useColours(lines: string[], language: string | undefined, isDiff: boolean): Span[][] | undefined {
  const [highlighter, setHighlighter] = useState<typeof import('./colours.ts')>()
  useEffect(() => {
    if (language) import('./colours.ts').then(setHighlighter, () => {})
  }, [!language])
  return useMemo(
    () => (language ? highlighter?.colour(lines, language, isDiff) : undefined),
    [lines, language, highlighter],
  )
}

function coloured({ text, role }: Span, index: number): JSX.Element {
  const exact = <Exact key={index} text={text} />
  return role ? (
    <span key={index} data-syntax={role}>
      {exact}
    </span>
  ) : (
    exact
  )
}

/** Each word in a box of its own, since a browser would break `--force` after its dashes. */
function words(line: string): JSX.Element[] {
  return line.split(/( +)/).map((part, index) => (
    <span key={index} class={index % 2 ? undefined : 'word'}>
      <Exact text={part} />
    </span>
  ))
}
