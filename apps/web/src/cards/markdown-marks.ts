import type { MarkedToken } from 'marked'

const ENDS_IN_NAME = /[\w/\\.*~-]$/
const STARTS_WITH_NAME = /^(?:[\w/\\*]|[.-]\w)/
/** The inside of a glob such as `*.ts and lib/*`, or of two paths under `~`. */
const GLOB = /^[./]|[/\\]$/

/**
 * Whether what Markdown takes for formatting may really be part of a path, a glob, a range or a name, as in
 * `pkg/__init__.py` or `3~5 and 10~20`. Such a token is shown as it was written. `before` and `after` are the source on
 * each side of it.
 */
export function isLiteral(token: MarkedToken, before: string, after: string): boolean {
  const isInsideName = ENDS_IN_NAME.test(before.slice(-1)) || STARTS_WITH_NAME.test(after)
  switch (token.type) {
    case 'em':
    case 'strong':
    case 'del':
      return isInsideName || !/^(\*|~~)/.test(token.raw) || GLOB.test(token.text)
    case 'link':
    case 'image':
      return isInsideName && token.raw.endsWith(')')
    case 'escape':
      return true
    default:
      return false
  }
}
