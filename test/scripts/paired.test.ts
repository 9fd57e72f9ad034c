// The script commands, from the built client through a real relay to a device.
import { randomUUID } from 'node:crypto'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { type Connection, type Decision, limits, sendAnswer } from '#protocol'
import { useServices } from '../hook/desk.ts'
import { type Card, cards, pairMachine, waitForCard, waitForEnd } from '../rigs/machine.ts'
import { firstDevice, relayAt } from '../rigs/members.ts'
import { type Middleman, startMiddleman } from '../rigs/middleman.ts'
import { startNotificationDaemon } from '../rigs/notification-daemon.ts'
import { missing } from '../rigs/programs.ts'
import { createSandbox, type RunOptions, type Sandbox } from '../rigs/sandbox.ts'
import { onScreen } from './screen.ts'

const services = useServices()
const seen = new Set<string>()
let sandbox: Sandbox
let phone: Connection
let middleman: Middleman

beforeAll(async () => {
  sandbox = await createSandbox()
  middleman = await startMiddleman(services.relay.origin)
  phone = await firstDevice(relayAt(services.relay.origin), await services.relay.newInvite())
  await pairMachine(sandbox, phone, { origin: middleman.origin })
  await nextCard()
})
afterAll(() => Promise.all([sandbox.stop(), middleman.stop()]))

async function nextCard(): Promise<Card> {
  const card = await waitForCard(phone, ({ id }) => !seen.has(id))
  seen.add(card.id)
  return card
}

async function sent(args: string[], options?: RunOptions) {
  const result = await sandbox.nodbell(args, options)
  const { body, preview } = await nextCard()
  return { ...result, subject: body.subject, preview }
}

async function whileRelayIsDown<T>(work: () => Promise<T>): Promise<T> {
  middleman.lie(/./, () => Promise.reject(new Error('down')))
  return work().finally(() => middleman.lie())
}

describe('send', () => {
  test("takes ntfy's flags, and prints nothing", async () => {
    const flags = ['-t', '完了', '-p', 'Urgent', '-T', 'a, b', '--tag', 'c', '-U', 'https://example.com/', '--md']
    const { subject, ...rest } = await sent(['send', ...flags, 'All', '*done*'])
    expect(rest).toMatchObject({ code: 0, stdout: '', stderr: '', preview: { context: { project: 'project' } } })
    expect(subject).toEqual({
      kind: 'message',
      title: '完了',
      text: 'All *done*',
      priority: 5,
      tags: ['a', 'b', 'c'],
      click: 'https://example.com/',
      markdown: true,
    })
  })

  test('reads standard input however an editor saved it', async () => {
    const { subject } = await sent(['send'], { input: '\ufeff  one\r\ntwo\r\n' })
    expect(subject).toEqual({ kind: 'message', text: '  one\ntwo' })
  })

  test.each([
    ['low', 'none'],
    ['3', 'normal'],
    ['4', 'high'],
  ])('gives priority %s the urgency %s', async (priority, urgency) => {
    expect((await sent(['send', '-p', priority, '-m', 'x'])).preview.urgency).toBe(urgency)
  })

  test('says when it has only queued the message, which goes out with the next', async () => {
    const queued = await whileRelayIsDown(() => sandbox.nodbell(['send', 'first']))
    expect(queued).toMatchObject({ code: 0, stderr: expect.stringContaining('queued') })
    expect((await sent(['send', 'second'])).preview).toMatchObject({ text: 'first', late: true })
    expect((await nextCard()).preview.text).toBe('second')
  })

  test('fails on a message past the limit', async () => {
    const result = await sandbox.nodbell(['send'], { input: 'x'.repeat(limits.bodyBytes + 1) })
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining('Send less') })
  })
})

describe('ask', () => {
  const choose = (...answers: string[]): Decision => ({ kind: 'choose', answers: [answers] })
  const options = ['-o', 'eu', '--option', 'us']

  test.each<[string[], Decision, string, number]>([
    [[], { kind: 'allow' }, 'yes\n', 0],
    [[], { kind: 'deny' }, 'no\n', 1],
    [options, choose('us'), 'us\n', 0],
    [[...options, '--multiple'], choose('eu', 'us'), 'eu\nus\n', 0],
    [['--text'], choose(' 東京\u3000$(a) 👩‍💻\nb'), ' 東京\u3000$(a) 👩‍💻\nb\n', 0],
    [options, { kind: 'deny' }, '', 1],
  ])('with %j, answered %j, prints %j and exits %i', async (flags, decision, stdout, code) => {
    const ask = sandbox.startNodbell(['ask', ...flags, 'Deploy?'])
    const card = await nextCard()
    await sendAnswer(phone, card, decision)
    expect(await ask.exited).toMatchObject({ stdout, code })
    expect((await waitForEnd(phone, card.id)).record.state).toBe('delivered')
  })

  test('exits 2 when the time runs out', async () => {
    expect(await sent(['ask', '--timeout', '2', 'Anyone?'])).toMatchObject({ code: 2, stdout: '' })
  })

  test('exits 3 when it is interrupted, and withdraws the question', async () => {
    const ask = sandbox.startNodbell(['ask', 'Still there?'])
    const { id } = await nextCard()
    expect(await ask.kill('SIGTERM')).toMatchObject({ code: 3, stdout: '' })
    expect((await waitForEnd(phone, id)).record.state).toBe('withdrawn')
  })

  test('exits 3, not 2, when the question never reached the relay', async () => {
    const result = await whileRelayIsDown(() => sandbox.nodbell(['ask', '--timeout', '0.3', 'Lost?']))
    expect(result).toMatchObject({ code: 3, stdout: '', stderr: expect.stringContaining('cannot be reached') })
  })

  test.skipIf(missing('dbus-daemon', 'notify-send'))('an answer on the phone clears the desktop', async () => {
    const daemon = await startNotificationDaemon()
    onTestFinished(daemon.stop)
    const ask = sandbox.startNodbell(['ask', 'Where?'], { env: { ...onScreen, ...daemon.env } })
    await daemon.waitFor('Where?')
    await sendAnswer(phone, await nextCard(), { kind: 'allow' })
    expect((await ask.exited).code).toBe(0)
    await expect.poll(daemon.shown).toEqual([])
  })
})

describe('run', () => {
  test('rings with the result, the duration and the last lines', async () => {
    const script = String.raw`seq 9; printf ' 5%%\r99%%\n\033[31mFAIL\033[0m\n'; exit 2`
    expect(await sent(['run', '--title', 'Tests', '--lines', '3', '--', 'sh', '-c', script])).toMatchObject({
      code: 2,
      preview: { urgency: 'high', title: expect.stringMatching(/^Tests: failed with exit code 2 \([\d.]+s\)$/) },
      subject: { text: expect.stringMatching(/^\$ sh -c 'seq 9; .*'\n9\n99%\nFAIL$/) },
    })
  })

  test('rings before it dies of the signal of its command', async () => {
    expect(await sent(['run', '--', 'sh', '-c', 'kill $$'])).toMatchObject({
      signal: 'SIGTERM',
      preview: { title: expect.stringContaining('killed by SIGTERM') },
    })
  })

  test('adds nothing to the output of a success', async () => {
    expect(await sent(['run', 'echo', 'hi'])).toMatchObject({
      code: 0,
      stdout: 'hi\n',
      stderr: '',
      preview: { urgency: 'normal', title: expect.stringMatching(/^echo hi: succeeded/), text: 'hi' },
    })
  })
})

test('the bridge seals what it gets, under the name of its topic', async () => {
  const bridge = sandbox.startNodbell(['bridge', '--port', '0'])
  const [url, body] = [await bridge.waitFor(/http:\S+/), randomUUID()]
  const response = await fetch(`${url}/backups`, { method: 'POST', body, headers: { title: 'Backup', priority: '4' } })
  expect(await response.json()).toMatchObject({ event: 'message', message: body })
  expect((await nextCard()).preview).toMatchObject({
    title: 'Backup',
    text: body,
    urgency: 'high',
    context: { project: 'backups' },
  })
  expect(JSON.stringify(middleman.traffic)).not.toContain(body)
  expect((await bridge.kill('SIGTERM')).code).toBe(0)
})

test('a wrong command line exits 64, names its fault, and sends nothing', async () => {
  const faults: [string[], string][] = [
    [['send'], 'nothing to send'],
    [['send', '-p', '6', 'x'], 'not a priority'],
    [['send', '-U', 'example.com', 'x'], 'not a URL'],
    [['send', '-m', 'a', 'b'], 'Give it once'],
    [['ask'], 'no question'],
    [['ask', '--multiple', 'Which?'], 'needs options'],
    [['ask', '-o', ' ', 'Which?'], 'blank'],
    [['ask', '--timeout', '25h', 'When?'], '24h at most'],
    [['run'], 'no command'],
    [['run', '--lines', 'all', 'true'], 'whole number'],
    [['bridge', '--port', '70000'], 'not a port'],
  ]
  const results = await Promise.all(faults.map(([args]) => sandbox.nodbell(args)))
  expect(results).toMatchObject(faults.map(([, fault]) => ({ code: 64, stderr: expect.stringContaining(fault) })))
  expect((await cards(phone)).filter(({ id }) => !seen.has(id))).toEqual([])
})
