import { encodeQR } from 'qr'
import { formatCode, HOUR, inviteLink, limits } from '#protocol'
import type { Invitation } from './tasks.ts'

const NEEDS_HTTPS = `A phone needs HTTPS: over plain HTTP the app works only in a browser on this computer. To get HTTPS,
  with no domain   run "sudo tailscale serve --bg PORT"
  with a domain    run "caddy reverse-proxy --from DOMAIN --to :PORT", or use docker-compose.yml
Then start the relay with NODBELL_PUBLIC_URL set to the https:// address.
`

export function describeInvitation({ code, app }: Invitation): string {
  const link = inviteLink(app, code)
  return `Open this invite to make an account. It works once, within ${limits.inviteMs / HOUR} hours.

${drawQr(link)}

  Link: ${link}
  Code: ${formatCode(code)}
`
}

/**
 * Block characters draw the QR code's light squares. The colours are set explicitly, or a light terminal would invert
 * the code.
 */
function drawQr(link: string): string {
  const rows = encodeQR(link, 'ascii', { ecc: 'low' }).trimEnd()
  return process.stdout.isTTY ? rows.replace(/^.+$/gm, '\x1b[97;40m$&\x1b[0m') : rows
}

/** Empty when the app already has an address that a phone can use. */
export function describeHttps(app: string): string {
  return app.startsWith('https:') ? '' : `\n${NEEDS_HTTPS.replaceAll('PORT', new URL(app).port || '80')}`
}
