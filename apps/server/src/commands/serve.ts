import { once } from 'node:events'
import { createServer, type Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { getRequestListener } from '@hono/node-server'
import { SECOND } from '#protocol'
import { hasAccounts } from '../database/migrations.ts'
import { httpSender } from '../push/sender.ts'
import { startRelay } from '../relay.ts'
import { systemClock as clock } from '../system/clock.ts'
import { causeOf, OperatorError } from '../system/errors.ts'
import { jsonLog } from '../system/log.ts'
import type { Metrics } from '../system/metrics.ts'
import { appOrigin, type Settings } from '../system/settings.ts'
import { describeHttps, describeInvitation } from './invitation.ts'
import { type CommandContext, invite, localOrigin } from './tasks.ts'

/**
 * The time allowed for shutdown, which is within Docker's ten seconds. A push that takes longer is sent again after the
 * next start.
 */
const GRACE_MS = 5 * SECOND

/** Runs the relay until a signal stops it. People read its standard output, and machines its standard error. */
export async function serve(context: CommandContext, dist: string): Promise<void> {
  const { store, settings } = context
  const log = jsonLog((line) => process.stderr.write(line))
  // The listeners stay, since under npm one Ctrl-C arrives twice.
  const signalled = new Promise((resolve) => process.on('SIGTERM', resolve).on('SIGINT', resolve))

  // Longer than a proxy keeps an idle connection, so that it is never the relay that closes one under a request.
  const server = createServer({ keepAliveTimeout: 125 * SECOND, requestTimeout: 120 * SECOND })
  // Port 0 stands for whichever is free, and links and sign-ins need the real one.
  settings.PORT = await listen(server, settings.HOST, settings.PORT, 'HOST and PORT')
  const relay = startRelay({ settings, store, clock, log, sendPush: httpSender(clock), web: join(dist, 'web') })
  server.on('request', getRequestListener(relay.app.fetch))
  const metricsPort = await serveMetrics(settings, relay.metrics)

  const app = appOrigin(settings) ?? localOrigin(settings)
  const database = settings.DATABASE_URL ? 'Postgres' : settings.NODBELL_DATA_DIR
  // A relay that is run from a git clone is not on the PATH.
  const program = process.env.npm_lifecycle_event === 'start' ? 'node dist/nodbell-relay.js' : 'nodbell-relay'
  const welcome = (await hasAccounts(store.db))
    ? `Run "${program} invite" to make a further account.\n`
    : describeInvitation(await invite(context))
  process.stdout.write(
    `nodbell-relay is at ${settings.NODBELL_PUBLIC_URL ?? localOrigin(settings)}, with its data in ${database}.\n\n${welcome}${describeHttps(app)}`,
  )
  log('info', 'listening', { host: settings.HOST, port: settings.PORT, metricsPort })

  await signalled
  log('info', 'stopping')
  const closed = once(server.close(), 'close')
  // Each connection is closed as soon as its last response has been sent.
  const sweeper = setInterval(() => server.closeIdleConnections(), 20)
  await Promise.race([Promise.all([relay.stop(), closed]), new Promise<void>((done) => clock.after(GRACE_MS, done))])
  clearInterval(sweeper)
  server.closeAllConnections()
}

async function serveMetrics(settings: Settings, metrics: Metrics): Promise<number | undefined> {
  const { NODBELL_METRICS_HOST: host, NODBELL_METRICS_PORT: port } = settings
  if (port === undefined) return undefined
  const server = createServer(({ url }, response) => {
    if (url !== '/metrics') response.writeHead(404).end()
    else response.writeHead(200, { 'content-type': 'text/plain; version=0.0.4' }).end(metrics.render())
  })
  return listen(server, host, port, 'NODBELL_METRICS_HOST and NODBELL_METRICS_PORT')
}

async function listen(server: Server, host: string, port: number, names: string): Promise<number> {
  // The backlog is large, because every waiting machine reconnects within seconds of a restart.
  await once(server.listen({ host, port, backlog: 4096 }), 'listening').catch((error: unknown) => {
    const cause = causeOf(error) === 'EADDRINUSE' ? 'another program is using it' : causeOf(error)
    throw new OperatorError(`Cannot listen on ${host}:${port} (${cause}). Check ${names}.`)
  })
  return (server.address() as AddressInfo).port
}
