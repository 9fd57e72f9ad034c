import { existsSync } from 'node:fs'
import { serveStatic } from '@hono/node-server/serve-static'
import type { Hono } from 'hono'
import { IMMUTABLE, securityHeaders } from './headers.ts'

/** Serves the built app. It routes by fragment, so no path needs a fallback. */
export function registerWeb(app: Hono, folder: string): void {
  if (!existsSync(folder)) return
  const headers = Object.entries(securityHeaders(''))
  const files = serveStatic({ root: folder, precompressed: true })
  app.get('*', async (c, next) => {
    if (c.req.path.startsWith('/api/')) return next()
    for (const [name, value] of headers) c.header(name, value)
    c.header('Cache-Control', c.req.path.startsWith('/assets/') ? IMMUTABLE : 'no-cache')
    return (await files(c, async () => {})) ?? c.text('Not found', 404, { 'Cache-Control': 'no-store' })
  })
}
