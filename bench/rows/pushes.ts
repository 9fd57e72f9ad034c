import { createECDH, randomBytes } from 'node:crypto'
import { writeFile } from 'node:fs/promises'
import { createServer } from 'node:https'
import { join } from 'node:path'
import { api, limits } from '#protocol'
import { makeCertificate } from '../../test/rigs/certificate.ts'
import { listen } from '../../test/rigs/listen.ts'
import { createSandbox } from '../../test/rigs/sandbox.ts'
import { until } from '../../test/rigs/until.ts'
import type { Batch } from '../baselines/web-push.ts'
import { atLeast, ratio } from '../measure/figures.ts'
import { interleave } from '../measure/statistics.ts'
import { cpuMeter } from '../measure/usage.ts'
import type { Row } from '../row.ts'
import { openAccounts } from '../stage/accounts.ts'
import { inRotation, notice, sendersOf } from '../stage/events.ts'
import { CONNECTIONS, fire, type Shot } from '../stage/load.ts'
import { startScript } from '../stage/script.ts'
import { startSite } from '../stage/site.ts'

/** Two for each event. */
const PUSHES = 3000
const HOLD_MS = 1500
const ENCRYPTION_BYTES = 103

export const row: Row = {
  title: 'pushes encrypted and sent over TLS, for each second of CPU',
  needs: ['postgres', 'openssl'],
  async *run(stage) {
    const tls = await makeCertificate()
    const env = { NODE_EXTRA_CA_CERTS: join((await stage.own(createSandbox())).dir, 'certificate.pem') }
    await writeFile(env.NODE_EXTRA_CA_CERTS, tls.cert)
    let received = 0
    const service = createServer(tls, (request, response) => {
      if (Number(request.headers['content-length']) === limits.pushWireBytes) received++
      request.resume().on('end', () => response.writeHead(201).end())
    })
    const origin = `https://127.0.0.1:${(await stage.own(listen(service))).port}`
    const subscribe = (): Batch['subscription'] => ({
      endpoint: `${origin}/${randomBytes(16).toString('hex')}`,
      keys: { p256dh: createECDH('prime256v1').generateKeys('base64url'), auth: randomBytes(16).toString('base64url') },
    })

    const site = await startSite(stage, { ...env, NODBELL_PUSH_HOSTS: origin })
    const accounts = await openAccounts(site, 100, 1)
    for (const device of accounts.flatMap(({ devices }) => devices)) {
      const { endpoint, keys } = subscribe()
      await device.call(api.subscribe, { endpoint, ...keys })
    }
    const nextSender = inRotation(await sendersOf(accounts, notice))
    const library = await startScript(stage, new URL('../baselines/web-push.ts', import.meta.url), { env })
    let batches = 0

    const { ours, theirs } = await interleave(
      { rounds: 5 },
      {
        // The pushes are held until all are stored, so that storing them is not counted.
        async ours() {
          const [dueAt, goal] = [Date.now() + HOLD_MS, received + PUSHES]
          function held(): Shot {
            const { batch, event } = nextSender()
            return batch(event(undefined, { holdMs: Math.max(0, dueAt - Date.now()) }))
          }
          await fire(site.relay.port, PUSHES / 2, held)
          const [relay, postgres, left] = [cpuMeter(site.relay.pid), cpuMeter(site.postgresPid), goal - received]
          await until('every push to arrive', () => received >= goal)
          await until(
            'their record',
            async () => !(await site.sql`select from deliveries where due_at > 0 limit 1`).count,
          )
          return { alone: (left * 1000) / relay(), all: (left * 1000) / (relay() + postgres()) }
        },
        async theirs() {
          const [cpu, bytes] = [cpuMeter(library.pid), limits.pushWireBytes - ENCRYPTION_BYTES]
          const batch: Batch = { subscription: subscribe(), bytes, count: PUSHES, atOnce: CONNECTIONS }
          library.write(`${JSON.stringify(batch)}\n`)
          await library.waitFor(`batch ${++batches}.`)
          const all = (PUSHES * 1000) / cpu()
          return { alone: all, all }
        },
      },
    )
    const baseline = theirs.map(({ all }) => all)
    yield ratio(
      'relay and Postgres, against sendNotification',
      ours.map(({ all }) => all),
      baseline,
      'pushes',
      atLeast(2.5),
    )
    yield ratio(
      'the relay alone',
      ours.map(({ alone }) => alone),
      baseline,
      'pushes',
    )
  },
}
