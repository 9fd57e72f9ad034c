import { chownSync, cpSync, writeFileSync } from 'node:fs'
import { createServer as createHttpServer } from 'node:http'
import { connect } from 'node:net'
import { join } from 'node:path'
import { createServer as createTlsServer } from 'node:tls'
import { describe, expect, onTestFinished, test } from 'vitest'
import { limits, sendAnswer } from '#protocol'
import { openDesk, printed, testSandbox, useServices } from '../hook/desk.ts'
import { makeCertificate } from '../rigs/certificate.ts'
import { listen } from '../rigs/listen.ts'
import { cards, startHook, waitForCard } from '../rigs/machine.ts'
import { addMember } from '../rigs/members.ts'
import { startMiddleman } from '../rigs/middleman.ts'
import { payload } from '../rigs/payloads.ts'
import { missing } from '../rigs/programs.ts'
import { builtClient } from '../rigs/sandbox.ts'

const services = useServices()
const failure = (text) => payload('StopFailure', { last_assistant_message: text })

async function serve(server) {
  const listening = await listen(server)
  onTestFinished(listening.stop)
  return listening
}

function splice(socket, port) {
  const upstream = connect(port, '127.0.0.1')
  for (const end of [socket, upstream]) end.on('error', () => {})
  socket.pipe(upstream).pipe(socket)
}

describe.skipIf(missing('openssl'))('behind a proxy, with a private CA', () => {
  test('pair remembers both, and NO_PROXY still wins', async () => {
    const { key, cert } = await makeCertificate()
    const front = await serve(
      createTlsServer({ key, cert }, (socket) => splice(socket, new URL(services.relay.origin).port)),
    )
    let tunnels = 0
    const proxy = await serve(
      createHttpServer().on('connect', (_, socket) => {
        tunnels++
        socket.write('HTTP/1.1 200 OK\r\n\r\n')
        splice(socket, front.port)
      }),
    )
    const [origin, stranger] = [`https://127.0.0.1:${front.port}`, await testSandbox()]
    expect((await stranger.nodbell(['pair', origin])).stderr).toMatch(/self.signed certificate/)
    const ca = join(stranger.dir, 'ca.pem')
    writeFileSync(ca, `\ufeff${cert.toString().replaceAll('\n', '\r\n')}`)

    const { sandbox, ask } = await openDesk(services, {
      origin,
      args: ['--ca', ca],
      env: { HTTPS_PROXY: proxy.origin },
    })
    const afterPairing = tunnels
    await (await ask(failure('remembered'))).hook.exited
    expect(tunnels).toBeGreaterThan(afterPairing)
    const afterHook = tunnels
    const env = { HTTPS_PROXY: proxy.origin, NO_PROXY: 'example.com,127.0.0.1' }
    expect((await sandbox.nodbell(['status'], { env })).code).toBe(0)
    expect(tunnels).toBe(afterHook)
  })
})

test('one exported secret makes a fresh host the machine, under its own name', async () => {
  const { sandbox, phone, machine } = await openDesk(services)
  const NODBELL_SECRET = (await sandbox.nodbell(['export'])).stdout
  await addMember(phone, 'device')
  const container = await testSandbox()
  const hook = startHook(container, payload('PermissionRequest.Bash'), { NODBELL_SECRET, NODBELL_HOST: 'ci-runner-7' })
  const card = await waitForCard(phone, ({ preview }) => preview.request)
  expect(card).toMatchObject({ machine: { id: machine }, preview: { context: { host: 'ci-runner-7' } } })
  await sendAnswer(phone, card, { kind: 'allow' })
  expect(await printed(hook)).toEqual({ behavior: 'allow' })
  expect(
    (await container.nodbell(['status'], { env: { NODBELL_SECRET: NODBELL_SECRET.slice(0, 200) } })).stderr,
  ).toContain('not a whole secret')
})

test('a read-only home sends, and learns of a new device', async () => {
  const { sandbox, phone } = await openDesk(services)
  const tablet = await addMember(phone, 'device')
  // Root may write anywhere, so then the client runs as nobody.
  const isRoot = process.getuid() === 0
  const asNobody = isRoot ? ['--import', 'data:text/javascript,process.setgid(65534);process.setuid(65534)'] : []
  const client = join(sandbox.dir, 'nodbell.cjs')
  cpSync(builtClient, client)
  await sandbox.run('chmod', ['-R', 'a+rX', sandbox.dir])
  if (isRoot) chownSync(sandbox.env.TMPDIR, 65534, 65534)
  await sandbox.run('chmod', ['-R', 'a-w', sandbox.nodbellHome])
  await sandbox.run(process.execPath, [...asNobody, client, 'hook'], { input: JSON.stringify(failure('read-only')) })
  await sandbox.run('chmod', ['-R', 'u+w', sandbox.nodbellHome])
  expect((await cards(tablet)).map(({ preview }) => preview.text)).toEqual(['read-only'])
})

test('twenty hooks that race to catch up with the roster all get their own answers', async () => {
  const { sandbox, phone } = await openDesk(services)
  for (let count = 0; count < 3; count++) await addMember(phone, 'device')
  const hooks = Array.from({ length: 20 }, (_, index) =>
    startHook(sandbox, payload('PermissionRequest.Bash', { tool_input: { command: String(index) } })),
  )
  await expect.poll(async () => (await cards(phone)).length, { interval: 250 }).toBe(21)
  for (const card of (await cards(phone)).filter(({ preview }) => preview.request))
    await sendAnswer(phone, card, { kind: 'deny', reason: card.preview.text })
  expect(await Promise.all(hooks.map(printed))).toEqual(
    hooks.map((_, index) => ({ behavior: 'deny', message: String(index) })),
  )
})

describe('through a relay that is watched', () => {
  async function watchedDesk() {
    const middleman = await startMiddleman(services.relay.origin)
    onTestFinished(middleman.stop)
    return { ...(await openDesk(services, { origin: middleman.origin })), middleman }
  }
  const down = () => Promise.reject(new Error('down'))

  test("a script's notice is one round trip", async () => {
    const { sandbox, middleman } = await watchedDesk()
    middleman.traffic.length = 0
    await sandbox.nodbell(['send', 'once'])
    expect(middleman.traffic.map(({ path }) => path)).toContainEqual(expect.stringMatching(/batch$/))
    expect(middleman.traffic).toHaveLength(1)
  })

  test('a notice made while it is down goes out later, once, with its real time', async () => {
    const { sandbox, phone, middleman } = await watchedDesk()
    middleman.lie(/./, down)
    expect(await printed(startHook(sandbox, failure('while down')))).toBeUndefined()
    const backAt = Date.now()
    expect((await sandbox.nodbell(['status'])).stdout).toContain('1 waiting for the relay')
    middleman.lie()
    await waitForCard(phone, ({ preview }) => preview.text === 'while down')
    await sandbox.nodbell(['send', 'next'])
    const previews = (await cards(phone)).slice(1).map(({ preview }) => preview)
    expect(previews.map(({ text, late }) => [text, late])).toEqual([
      ['while down', true],
      ['next', undefined],
    ])
    expect(previews[0].at).toBeLessThan(backAt)
  })

  test('the queue takes its limit, and then refuses', async () => {
    const { sandbox, machine, middleman } = await watchedDesk()
    middleman.lie(/./, down)
    await startHook(sandbox, failure('first')).exited
    const queue = join(sandbox.nodbellHome, 'machines', machine, 'queue')
    for (let count = 2; count < limits.queuedEvents; count++) writeFileSync(join(queue, String(count)), '{}')
    for (const text of ['last', 'refused']) await startHook(sandbox, failure(text)).exited
    expect((await sandbox.nodbell(['status'])).stdout).toContain(`${limits.queuedEvents} waiting`)
    expect((await sandbox.nodbell(['log', '-n', '1'])).stdout).toContain('queue is full')
  })

  test('a receipt that could not be posted follows by itself', async () => {
    const { ask, phone, middleman } = await watchedDesk()
    const { hook, card, answer } = await ask(payload('PermissionRequest.Bash'))
    middleman.lie(/batch$/, down)
    await answer({ kind: 'allow' })
    expect(await printed(hook)).toEqual({ behavior: 'allow' })
    middleman.lie()
    await waitForCard(phone, ({ id, record }) => id === card.id && record.state === 'delivered')
  })
})
