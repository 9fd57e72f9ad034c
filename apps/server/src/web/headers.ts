/** The app runs only its own files, and talks only to its relay. `relay` is empty when that is its own origin. */
export function contentPolicy(relay: string): string {
  return [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self' data: blob:",
    "font-src 'self'",
    "manifest-src 'self'",
    "worker-src 'self'",
    `connect-src 'self' ${relay}`.trim(),
    "base-uri 'none'",
    "form-action 'none'",
  ].join('; ')
}

export function securityHeaders(relay: string): Record<string, string> {
  return {
    // `frame-ancestors` works only in a header, and so is not part of the policy that a page can carry.
    'Content-Security-Policy': `${contentPolicy(relay)}; frame-ancestors 'none'`,
    'Cross-Origin-Opener-Policy': 'same-origin',
    'Cross-Origin-Resource-Policy': 'same-origin',
    'Permissions-Policy': 'camera=(self), microphone=(), geolocation=(), payment=(), usb=()',
    'Referrer-Policy': 'no-referrer',
    'Strict-Transport-Security': 'max-age=31536000',
    'X-Content-Type-Options': 'nosniff',
    'X-Frame-Options': 'DENY',
  }
}

/** The name of a file under assets/ holds the hash of its content. */
export const IMMUTABLE = 'public, max-age=31536000, immutable'
