import type { Context, Hono } from 'hono'
import { cors } from 'hono/cors'
import { API_ROOT, api, KiB, limits, NodbellError, type Route, SECOND, VERSION } from '#protocol'
import type { Caller } from '../auth/sessions.ts'
import { describeFailure } from '../system/log.ts'
import { asCoded, failureResponse, jsonResponse } from './failures.ts'
import type { FormerRoutes, Handlers, RouteName } from './handlers.ts'
import { readInput } from './input.ts'
import { type Peer, peerOf } from './peer.ts'
import { rateLimit } from './rates.ts'
import type { Services } from './services.ts'
import { createTransit, type Load } from './transit.ts'

/**
 * A call without a session counts as one more call for each this many bytes, which bounds the work that one address can
 * cause.
 */
const BYTES_PER_CALL = 16 * KiB

/** Serves every route of the protocol's table: access, rate, size and shape are checked here, and errors are coded here. */
export function registerApi(app: Hono, services: Services, handlers: Handlers, former: FormerRoutes): void {
  const { settings, clock, sessions, rosters, activity, metrics, log } = services
  const spendForAddress = rateLimit(clock, 'calls from this address', limits.addressBurst, limits.addressPerSecond)
  const spendForMember = rateLimit(clock, 'calls by this member', limits.callBurst, limits.callsPerSecond)
  const loadOf = createTransit()

  /** Resolves to the member that calls, if the route needs one. */
  async function admit(c: Context, access: Route['access'], peer: Peer): Promise<Caller | undefined> {
    if (access === 'anyone') return void spendForAddress(peer.address())
    const token = /^Bearer (\S{1,200})$/i.exec(c.req.header('authorization') ?? '')?.[1]
    const caller = token && (await sessions.callerOf(token))
    if (!caller) {
      spendForAddress(peer.address())
      throw new NodbellError('signed_out')
    }
    spendForMember(caller.id)
    if (access !== 'member' && access !== caller.role) throw new NodbellError('forbidden')
    await rosters.readAs(caller)
    activity.note(caller)
    return caller
  }

  async function serve(c: Context, name: RouteName, route: Route): Promise<Response> {
    const started = performance.now()
    const handler = handlers[name] as (input: unknown, ...context: (Caller | Peer)[]) => Promise<unknown>
    const peer = peerOf(c, settings.NODBELL_TRUST_PROXY)
    let result = 'ok'
    let upload: Load | undefined
    try {
      const caller = await admit(c, route.access, peer)
      const owner = caller?.account ?? 'anyone'
      upload = loadOf(owner)
      const input = await readInput(c.req, name, route, (bytes) => {
        if (!caller) spendForAddress(peer.address(), bytes / BYTES_PER_CALL)
        upload?.add(bytes)
      })
      const json = JSON.stringify(await (caller ? handler(input, caller, peer) : handler(input, peer)))
      const download = loadOf(owner)
      download.add(json.length)
      peer.onSent(download.release)
      return jsonResponse(json)
    } catch (error) {
      const coded = asCoded(error)
      const cause = coded === error ? {} : describeFailure(error)
      if (coded !== error || coded.code === 'disk_full')
        log('error', 'call failed', { route: name, code: coded.code, ...cause })
      result = coded.code
      return failureResponse(coded)
    } finally {
      upload?.release()
      metrics.add('requests_total', `route="${name}",result="${result}"`)
      metrics.add('request_seconds_total', `route="${name}"`, (performance.now() - started) / SECOND)
    }
  }

  const origin = settings.NODBELL_WEB_ORIGIN
  if (origin) app.use('/api/*', cors({ origin, allowHeaders: ['authorization', 'content-type'], maxAge: 7200 }))
  for (const [name, route] of Object.entries(api) as [RouteName, Route][]) {
    app.on(route.method, API_ROOT + route.path, (c) => serve(c, name, route))
  }
  for (const { method, path } of former.routes) {
    app.on(method, API_ROOT + path, (c) =>
      admit(c, 'machine', peerOf(c, settings.NODBELL_TRUST_PROXY))
        .then((machine) => former.refuse(machine as Caller))
        .catch((error: unknown) => failureResponse(asCoded(error))),
    )
  }
}

/** The answer to a path that nothing serves. */
export function notFound(path: string): Response {
  const version = Number(/^\/api\/v(\d+)(\/|$)/.exec(path)?.[1] ?? VERSION)
  const code = version < VERSION ? 'client_too_old' : version > VERSION ? 'relay_too_old' : 'not_found'
  return failureResponse(new NodbellError(code))
}
