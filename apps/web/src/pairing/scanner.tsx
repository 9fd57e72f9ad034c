import type { JSX } from 'preact'
import { useEffect, useRef, useState } from 'preact/hooks'
import { QRCanvas, rearCamera } from 'qr/dom.js'
import { pause } from '#protocol'
import { Problem } from '../ui/action.tsx'
import { t } from './words.ts'

/** Shows the rear camera until it reads a QR code. */
export function Scanner({ onCode }: { onCode(text: string): void }): JSX.Element {
  const video = useRef<HTMLVideoElement>(null)
  const [hasFailed, setFailed] = useState(false)
  useEffect(() => {
    const leaving = new AbortController()
    scan(video.current as HTMLVideoElement, leaving.signal).then(onCode, () => setFailed(true))
    return () => leaving.abort()
  }, [])
  if (hasFailed) return <Problem of={t.pairing.noCamera} />
  return <video ref={video} class="scanner" muted playsInline aria-label={t.pairing.scan} />
}

async function scan(video: HTMLVideoElement, signal: AbortSignal): Promise<string> {
  const camera = await rearCamera(video)
  const canvas = new QRCanvas()
  try {
    for (;;) {
      await pause(100, signal)
      const text = video.videoWidth > 0 && (await camera.readFrame(canvas, true))
      if (typeof text === 'string') return text
    }
  } finally {
    camera.stop()
  }
}
