import type { JSX } from 'preact'
import { splitAttachments } from '#protocol'
import { Icon } from '../ui/icon.tsx'
import { Exact, Prose } from '../ui/visible.tsx'

/** The words of a prompt, and the names of its files. Where the files were saved is of use only to the agent. */
export function PromptText({
  text,
  files = [],
}: {
  text: string
  files?: { name: string }[] | undefined
}): JSX.Element {
  const { words, names } = splitAttachments(text)
  return (
    <>
      <Prose text={words} />
      {[...names, ...files.map(({ name }) => name)].map((name, index) => (
        <small key={index} class="attached">
          <Icon name="attach" />
          <span>
            <Exact text={name} />
          </span>
        </small>
      ))}
    </>
  )
}
