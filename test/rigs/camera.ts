// What Chromium's fake camera sees: one grey-scale frame in a Y4M file.
import { constants, writeFile } from 'node:fs/promises'
import { encodeQR } from 'qr'

const [width, height] = [640, 480]
const [dark, light, noColour] = [16, 235, 128]

/** Puts a QR code, or with no text a blank wall, in front of the camera. */
export async function writeCameraFrame(path: string, text?: string): Promise<void> {
  const brightness = Buffer.alloc(width * height, light)
  if (text !== undefined) {
    const modules = encodeQR(text, 'raw')
    const cell = Math.floor((height * 0.75) / modules.length)
    const size = cell * modules.length
    const corner = Math.floor((height - size) / 2) * width + Math.floor((width - size) / 2)
    for (let y = 0; y < size; y++) {
      for (let x = 0; x < size; x++) {
        if (modules[Math.floor(y / cell)]?.[Math.floor(x / cell)]) brightness[corner + y * width + x] = dark
      }
    }
  }
  const header = Buffer.from(`YUV4MPEG2 W${width} H${height} F10:1 Ip A1:1 C420jpeg\nFRAME\n`)
  const colour = Buffer.alloc((width * height) / 2, noColour)
  // Overwritten in place, never truncated: a camera that is on keeps reading the file.
  await writeFile(path, Buffer.concat([header, brightness, colour]), { flag: constants.O_WRONLY | constants.O_CREAT })
}
