import type { JSX } from 'preact'
import { useMemo, useState } from 'preact/hooks'
import { api, type Bytes, downloadFile, type FileRef, KiB, MiB, type Transfer } from '#protocol'
import { useSession } from '../store/session.ts'
import { Icon } from '../ui/icon.tsx'
import { Exact } from '../ui/visible.tsx'
import { namedFiles } from './file-names.ts'
import { FileViewer } from './file-viewer.tsx'
import { ask, type Target } from './instruct.ts'

export const sizeText = (bytes: number): string =>
  bytes < MiB ? `${Math.ceil(bytes / KiB)} KiB` : `${(bytes / MiB).toFixed(1)} MiB`

interface FileButtonProps {
  path: string
  /** Its own name, unless given. */
  label?: string
  size?: number
  load(transfer: Transfer): Promise<Bytes>
}

export function FileButton({ path, label, size, load }: FileButtonProps): JSX.Element {
  const [isOpen, setOpen] = useState(false)
  return (
    <>
      <button type="button" class="chip" onClick={() => setOpen(true)}>
        <Icon name="file" />
        <span>
          <Exact text={label ?? path.slice(path.lastIndexOf('/') + 1)} />
        </span>
        {size !== undefined && <small> {sizeText(size)}</small>}
      </button>
      {isOpen && <FileViewer path={path} load={load} onClose={() => setOpen(false)} />}
    </>
  )
}

/** Asks the machine for a file, and frees the relay's copy afterwards. */
export async function fetchFile(target: Target | undefined, path: string, transfer: Transfer): Promise<Bytes> {
  const { file } = await ask(target, { kind: 'file', path })
  const { device } = target as Target
  return downloadFile(device, file, transfer).finally(() => {
    device.call(api.deleteFile, { id: file.id }).catch(() => {})
  })
}

/** The files that an agent's message names. */
export function NamedFiles({ text, target }: { text: string; target: Target | undefined }): JSX.Element | null {
  const paths = useMemo(() => namedFiles(text), [text])
  if (paths.length === 0) return null
  return (
    <div class="chips">
      {paths.map((path) => (
        <FileButton key={path} path={path} load={(transfer) => fetchFile(target, path, transfer)} />
      ))}
    </div>
  )
}

/** The files that came with an event. */
export function AttachedFiles({ files }: { files: FileRef[] }): JSX.Element {
  const { device } = useSession()
  return (
    <div class="chips">
      {files.map((file) => (
        <FileButton
          key={file.id}
          path={file.name}
          size={file.size}
          load={(transfer) => downloadFile(device, file, transfer)}
        />
      ))}
    </div>
  )
}
