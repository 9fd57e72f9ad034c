import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { build } from 'rolldown'
import { exportKeys, generateKeys, jwk } from '#protocol'
import { makeCertificate } from '../../test/rigs/certificate.ts'
import { startMiddleman } from '../../test/rigs/middleman.ts'
import { payload } from '../../test/rigs/payloads.ts'
import { shellHookIn, startSink } from '../baselines/shell-hook.ts'
import { type Cost, timeCommand } from '../measure/command.ts'
import { amount, atMost, ratio } from '../measure/figures.ts'
import { interleave } from '../measure/statistics.ts'
import type { Row } from '../row.ts'
import { openAccount } from '../stage/accounts.ts'
import { asAgent, type Desk, openDesk } from '../stage/desk.ts'
import { startLink } from '../stage/link.ts'
import { startSite } from '../stage/site.ts'

const schedule = { rounds: 40, warmUp: 3 }
const wall = (costs: Cost[]): number[] => costs.map(({ wallMs }) => wallMs)
const cpu = (costs: Cost[]): number[] => costs.map(({ cpuMs }) => cpuMs)

/** Resolves to the words of its command. */
async function bundleFloor(folder: string, url: string): Promise<string[]> {
  const [entry, outfile] = [fileURLToPath(new URL('../baselines/floor.ts', import.meta.url)), join(folder, 'floor.cjs')]
  await build({ input: entry, platform: 'node', output: { file: outfile, format: 'cjs', minify: true } })
  const { signKey, signSecret, sealKey } = await exportKeys(await generateKeys({ exportable: true }))
  return ['node', outfile, url, JSON.stringify(jwk(signKey, signSecret)), sealKey]
}

export const row: Row = {
  title: 'the installed hook sends one event to two devices, start to exit',
  needs: ['postgres', 'jq', 'curl', 'openssl'],
  async *run(stage) {
    const site = await startSite(stage)
    const { phone } = await openAccount(site)
    const tls = await makeCertificate()
    const [secure, middleman] = [
      await stage.own(startLink(site.relay.port, { tls })),
      await stage.own(startMiddleman(site.relay.origin)),
    ]
    const sink = await stage.own(startSink())
    const secureSink = await stage.own(startLink(sink.port, { tls }))

    const counted = await openDesk(stage, phone, { origin: middleman.origin })
    const certificate = join(counted.dir, 'certificate.pem')
    await writeFile(certificate, tls.cert)
    const overTls = await openDesk(stage, phone, {
      origin: `https://127.0.0.1:${secure.port}`,
      args: ['--ca', certificate],
    })
    const plain = await openDesk(stage, phone, { origin: `http://127.0.0.1:${site.relay.port}` })
    const [shell, floor] = [await shellHookIn(plain), await bundleFloor(plain.dir, sink.origin)]

    const input = JSON.stringify(payload('StopFailure'))
    const hook = (desk: Desk): Promise<Cost> => timeCommand(desk, [desk.launcher, 'hook'], { input, env: asAgent })
    const stored = async (): Promise<number> => (await site.sql`select from events`).count
    const before = await stored()
    const costs = await interleave(schedule, {
      node: () => timeCommand(plain, ['node', '-e', '0']),
      floor: () => timeCommand(plain, floor, { input }),
      plain: () => hook(plain),
      tls: () => hook(overTls),
      shell: () => timeCommand(plain, [...shell.words, sink.origin], { input }),
      shellTls: () =>
        timeCommand(plain, [...shell.words, `https://127.0.0.1:${secureSink.port}`], {
          input,
          env: { CURL_CA_BUNDLE: certificate },
        }),
    })
    // A hook fails in silence, and sooner.
    if ((await stored()) - before !== 2 * (schedule.rounds + schedule.warmUp))
      throw new Error('Not every event arrived.')

    yield ratio('against node -e 0', wall(costs.plain), wall(costs.node), 'ms', atMost(2))
    yield ratio('its CPU time', cpu(costs.plain), cpu(costs.node), 'ms')
    yield ratio('the floor: a script that only seals and posts', wall(costs.floor), wall(costs.node), 'ms')
    yield ratio('over TLS, against node -e 0', wall(costs.tls), wall(costs.node), 'ms')
    yield ratio(`against ${shell.name}`, wall(costs.plain), wall(costs.shell), 'ms')
    yield ratio('the same, both over TLS', wall(costs.tls), wall(costs.shellTls), 'ms')

    await counted.nodbell(['send', 'This catches up with the machines that paired later.'])
    const earlier = middleman.traffic.length
    await hook(counted)
    yield amount('HTTP round trips', [middleman.traffic.length - earlier], 'trip', atMost(1))
  },
}
