import { randomBytes } from 'node:crypto'
import { readdirSync, rmSync, truncateSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { downloadFile, hashOf, limits, MiB } from '#protocol'
import { type Desk, openDesk, useServices } from '../hook/desk.ts'
import { cards, waitForCard } from '../rigs/machine.ts'
import { startMiddleman } from '../rigs/middleman.ts'
import { until } from '../rigs/until.ts'

const services = useServices()

/** The name and the hash of each file of the message with that text. */
async function received({ phone }: Desk, text: string): Promise<string[][]> {
  const { body } = await waitForCard(
    phone,
    ({ body: { subject } }) => subject.kind === 'message' && subject.text === text,
  )
  return Promise.all((body.files ?? []).map(async (file) => [file.name, await hashOf(await downloadFile(phone, file))]))
}

const spooled = ({ sandbox }: Desk): string[] =>
  readdirSync(sandbox.nodbellHome, { recursive: true, encoding: 'utf8' }).filter((path) => path.includes('files/'))

test('send attaches files, with a message or without', async () => {
  const desk = await openDesk(services)
  const { sandbox } = desk
  const bytes = randomBytes(MiB + 1)
  writeFileSync(join(sandbox.project, '画面 1.png'), bytes)
  writeFileSync(join(sandbox.project, 'empty'), '')
  expect(await sandbox.nodbell(['send', '--file', '画面 1.png', '-f', 'empty', 'Look'])).toMatchObject({
    code: 0,
    stderr: '',
  })
  expect(await received(desk, 'Look')).toEqual([
    ['画面 1.png', await hashOf(bytes)],
    ['empty', await hashOf(new Uint8Array())],
  ])
  // Its standard input stays open, as in a script's loop.
  expect(await sandbox.startNodbell(['send', '--file', 'empty']).exited).toMatchObject({ code: 0 })
  expect(await received(desk, 'empty')).toHaveLength(1)
  expect(spooled(desk)).toEqual([])
})

test('send names a file that it cannot attach, and sends nothing', async () => {
  const { sandbox, phone } = await openDesk(services)
  await sandbox.run('mkfifo', ['pipe'])
  writeFileSync(join(sandbox.project, 'huge'), '')
  truncateSync(join(sandbox.project, 'huge'), limits.fileBytes + 1)
  const before = (await cards(phone)).length
  for (const [path, reason] of Object.entries({ none: 'missing', pipe: 'regular', '.': 'regular', huge: '25 MiB' })) {
    const { code, stderr } = await sandbox.nodbell(['send', '--file', path, 'Look'])
    expect([code, stderr]).toEqual([1, expect.stringMatching(`${path} .*${reason}`)])
  }
  expect(await cards(phone)).toHaveLength(before)
})

test('a file outlasts an outage, holds up no other notice, and is never in the clear at the relay', async () => {
  const middleman = await startMiddleman(services.relay.origin)
  onTestFinished(middleman.stop)
  const desk = await openDesk(services, { origin: middleman.origin })
  const path = join(desk.sandbox.project, 'planted-name.txt')
  writeFileSync(path, 'planted content')
  middleman.lie(/files/, () => new Response('', { status: 503 }))
  const queued = await desk.sandbox.nodbell(['send', '--file', path, 'Later'])
  expect(queued).toMatchObject({ code: 0, stderr: expect.stringMatching(/queued/i) })
  rmSync(path)
  await desk.sandbox.nodbell(['send', 'Meanwhile'])
  await received(desk, 'Meanwhile')

  middleman.lie()
  expect(await received(desk, 'Later')).toEqual([['planted-name.txt', await hashOf(Buffer.from('planted content'))]])
  await until('the copy to be removed', () => spooled(desk).length === 0)
  expect(JSON.stringify(middleman.traffic)).not.toMatch(/planted|cGxhbnRl/)
})

test("the bridge takes ntfy's uploads", async () => {
  const desk = await openDesk(services)
  const url = await desk.sandbox.startNodbell(['bridge', '--port', '0']).waitFor(/http:\S+/)
  const put = async (body: BodyInit, headers = {}) =>
    (await fetch(`${url}/ci`, { method: 'PUT', body, headers })).json()
  expect(await put('a,b', { Filename: 'report.csv', Message: 'Nightly' })).toMatchObject({
    message: 'Nightly',
    attachment: { name: 'report.csv', size: 3 },
  })
  expect(await received(desk, 'Nightly')).toEqual([['report.csv', await hashOf(Buffer.from('a,b'))]])
  await put(Uint8Array.of(0xff, 0xd8, 0xff, 0))
  expect(await received(desk, 'You received a file: attachment.jpg')).toHaveLength(1)
  await put('log\n'.repeat(MiB / 2))
  expect(await received(desk, 'You received a file: attachment.txt')).toHaveLength(1)
})
