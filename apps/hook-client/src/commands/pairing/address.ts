import { UsageProblem } from '../../system/problem.ts'
import { words } from './words.ts'

/** The relay's origin, and the account that the address pins after a "#". With no scheme it is HTTPS, or HTTP on loopback. */
export function parseAddress(typed: string): { origin: string; account: string | undefined } {
  const text = typed.normalize('NFKC').trim()
  const scheme = text.includes('://')
    ? ''
    : /^(localhost|127\.[\d.]+|\[::1\])(?![\w.-])/i.test(text)
      ? 'http://'
      : 'https://'
  const url = URL.parse(scheme + text)
  if (!url || !['http:', 'https:'].includes(url.protocol)) throw new UsageProblem(words.badAddress(typed))
  const pin = url.hash.slice(1)
  // People paste the invite link, or a page of the app. Either names the relay, and pins nothing.
  if (pin === '' || /^(invite=|\/)/.test(pin)) return { origin: url.origin, account: undefined }
  if (!/^[\w-]{22}$/.test(pin)) throw new UsageProblem(words.badPin)
  return { origin: url.origin, account: pin }
}

/** From lines such as "Cookie: session=abc". The error never repeats a line, which holds a secret. */
export function parseHeaders(lines: string[]): Record<string, string> {
  const headers = lines.map((line) => {
    const [, name, value] = /^([\w-]+): *([!-~][ -~]*)$/.exec(line.trim()) ?? []
    if (!name || !value) throw new UsageProblem(words.badHeader)
    if (/^(authorization|host|content-.*|transfer-encoding|connection)$/i.test(name))
      throw new UsageProblem(words.ownHeader(name))
    return [name.toLowerCase(), value]
  })
  return Object.fromEntries(headers)
}
