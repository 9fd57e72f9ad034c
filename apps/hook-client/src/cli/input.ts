import { NodbellError } from '#protocol'

/** All of standard input as text. Throws `too_large` as soon as it passes `maxBytes`. */
export async function readInput(maxBytes: number): Promise<string> {
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    size += chunk.length
    if (size > maxBytes) throw new NodbellError('too_large', { detail: `standard input > ${maxBytes} B` })
    chunks.push(chunk)
  }
  return new TextDecoder().decode(Buffer.concat(chunks))
}
