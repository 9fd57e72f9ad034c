import type { JSX } from 'preact'
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks'
import type { Bytes, Transfer } from '#protocol'
import { Lines } from '../cards/lines.tsx'
import { IconButton } from '../ui/icon-button.tsx'
import { Exact } from '../ui/visible.tsx'
import { kindOf } from './file-kind.ts'
import { Pending } from './pending.tsx'
import { useResult } from './use-result.ts'
import { t } from './words.ts'

interface FileViewerProps {
  path: string
  load(transfer: Transfer): Promise<Bytes>
  onClose(): void
}

/** Fetches a file and shows it. Closing it cancels the transfer. */
export function FileViewer({ path, load, onClose }: FileViewerProps): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null)
  const [share, setShare] = useState<number>()
  const file = useResult((signal) => load({ signal, onProgress: setShare }), [])
  useLayoutEffect(() => dialog.current?.showModal(), [])
  return (
    <dialog ref={dialog} class="viewer" aria-label={path} onClose={onClose}>
      <header>
        <h2 class="mono">
          <Exact text={path} />
        </h2>
        <IconButton icon="close" label={t.files.close} onClick={() => dialog.current?.close()} />
      </header>
      {file.result && <Content path={path} bytes={file.result} />}
      {share !== undefined && !file.result && !file.failure ? (
        <progress value={share} aria-label={t.files.downloading} />
      ) : (
        <Pending of={file} />
      )}
    </dialog>
  )
}

function Content({ path, bytes }: { path: string; bytes: Bytes }): JSX.Element {
  const shown = useMemo(() => kindOf(bytes), [bytes])
  // The address belongs to the app's own origin, so its type must never be one that a browser would open as a page.
  const type = shown.kind === 'picture' ? shown.type : 'application/octet-stream'
  const address = useMemo(() => URL.createObjectURL(new Blob([bytes], { type })), [bytes])
  useEffect(() => () => URL.revokeObjectURL(address), [address])
  const name = path.slice(path.lastIndexOf('/') + 1)
  return (
    <>
      <a class="chip" href={address} download={name}>
        {t.files.download}
      </a>
      {shown.kind === 'picture' && <img src={address} alt={name} />}
      {shown.kind === 'text' && <Lines text={shown.text.replaceAll('\r\n', '\n')} language={path} />}
      {shown.kind === 'other' && <small>{t.files.notShown}</small>}
    </>
  )
}
