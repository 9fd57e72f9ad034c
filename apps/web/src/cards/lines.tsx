import type { JSX } from 'preact'
import { useEffect, useMemo, useRef, useState } from 'preact/hooks'
import { revealHidden } from '#protocol'
import { Exact } from '../ui/visible.tsx'

type Look = 'diff' | 'large' | ''

const BLOCK_LINES = 200
const changes: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk', '\\': 'hunk' }

/** An `@@` line without numbers may be all that says that a file is deleted or moved. */
const roleOf = (line: string): string | undefined => (/^@@ [^-]/.test(line) ? 'caption' : changes[line.charAt(0)])

/** Code or a diff, whole and wrapped. All of the text is in the page, but only what is near the screen is laid out. */
export function Lines({
  text,
  isDiff,
  isCommand,
}: {
  text: string
  isDiff?: boolean
  isCommand?: boolean
}): JSX.Element {
  const blocks = useMemo(() => {
    const lines = (isDiff ? text.replace(/\n$/, '') : text).split('\n')
    return Array.from({ length: Math.ceil(lines.length / BLOCK_LINES) }, (_, index) =>
      lines.slice(index * BLOCK_LINES, (index + 1) * BLOCK_LINES),
    )
  }, [text])
  const look = isDiff ? 'diff' : isCommand && text.length < 160 ? 'large' : ''
  return (
    <div class={`lines ${look}`} data-command={isCommand || undefined} translate={false} dir="ltr">
      {blocks.map((lines, index) => (
        <Block key={index} lines={lines} look={look} isFirst={index === 0} />
      ))}
    </div>
  )
}

function Block({ lines, look, isFirst }: { lines: string[]; look: Look; isFirst: boolean }): JSX.Element {
  const block = useRef<HTMLDivElement>(null)
  const [isNear, setNear] = useState(isFirst)
  useEffect(() => {
    if (isNear || !block.current) return
    const observer = new IntersectionObserver((entries) => setNear(entries.some((entry) => entry.isIntersecting)), {
      rootMargin: '100%',
    })
    observer.observe(block.current)
    return () => observer.disconnect()
  }, [isNear])
  return (
    <div
      ref={block}
      class={isFirst ? undefined : 'far'}
      style={{ containIntrinsicBlockSize: `auto ${lines.length * 1.5}em` }}
    >
      {isNear
        ? lines.map((line, index) => (
            <div key={index} class={look === 'diff' ? roleOf(line) : undefined}>
              {look === 'large' ? words(line) : <Exact text={line} />}
            </div>
          ))
        : revealHidden(lines.join('\n'))}
    </div>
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
