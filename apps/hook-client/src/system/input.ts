import { NodbellError } from '#protocol'

/** All of standard input as text. Throws `too_large` as soon as it passes `maxBytes`. */
export function readInput(maxBytes: number): Promise<string> {
  const chunks: Buffer[] = []
  let size = 0
  return new Promise((resolve, reject) => {
    process.stdin.on('error', reject).on('end', () => resolve(new TextDecoder().decode(Buffer.concat(chunks))))
    process.stdin.on('data', (chunk: Buffer) => {
      size += chunk.length
      if (size <= maxBytes) return void chunks.push(chunk)
      reject(new NodbellError('too_large', { detail: `standard input > ${maxBytes} B` }))
      process.stdin.destroy()
    })
  })
}
