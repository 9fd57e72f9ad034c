/** Models scale a larger picture down themselves, so more pixels would only cost time. */
const LONGEST_SIDE = 2048
const JPEG_QUALITY = 0.85

/**
 * A photo comes back as a JPEG of a modest size, upright, and without its metadata, such as where it was taken.
 * A screenshot stays a PNG, so that its text stays sharp. Anything else, or what cannot be decoded, is left as it is.
 */
export async function shrink(file: File): Promise<File> {
  const isPhoto = /^image\/(jpeg|hei[cf])$/.test(file.type)
  if (!isPhoto && file.type !== 'image/png') return file
  const picture = await createImageBitmap(file).catch(() => undefined)
  if (!picture) return file
  const scale = Math.min(1, LONGEST_SIDE / Math.max(picture.width, picture.height))
  const canvas = new OffscreenCanvas(Math.ceil(picture.width * scale), Math.ceil(picture.height * scale))
  const context = canvas.getContext('2d') as OffscreenCanvasRenderingContext2D
  context.imageSmoothingQuality = 'high'
  context.drawImage(picture, 0, 0, canvas.width, canvas.height)
  picture.close()
  const type = isPhoto ? 'image/jpeg' : file.type
  const shrunk = await canvas.convertToBlob({ type, quality: JPEG_QUALITY })
  if (!isPhoto && (scale === 1 || shrunk.size >= file.size)) return file
  return new File([shrunk], isPhoto ? file.name.replace(/\.hei[cf]$/i, '.jpg') : file.name, { type })
}
