// A relay that keeps, repeats, reorders and redirects instructions, and the settings that hold whatever a device sends.
import { once } from 'node:events'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import {
  api,
  describeFile,
  importKeys,
  limits,
  openRemote,
  randomId,
  sealInstruction,
  uploadFile,
  utf8,
} from '#protocol'
import { openDesk, useServices } from '../hook/desk.ts'
import { cards, linkOf, startHook, statuses, waitForStatus } from '../rigs/machine.ts'
import { addMember } from '../rigs/members.ts'
import { startMiddleman } from '../rigs/middleman.ts'
import { addPasskey } from '../rigs/passkey.ts'
import { payload } from '../rigs/payloads.ts'
import { until } from '../rigs/until.ts'

const services = useServices()
const say = (text) => ({ kind: 'say', text })

/** A conversation whose agent takes each message at once, and remembers it. */
async function startAgent({ sandbox, phone, machine }, name, more = {}) {
  const heard = []
  const path = join(sandbox.dir, `${name}.sock`)
  const env = { CLAUDE_CODE_MESSAGING_SOCKET: path, CLAUDE_CODE_MESSAGING_TOKEN: 'token', ...more }
  const hook = (event, changes) =>
    startHook(sandbox, payload(event, { session_id: name, cwd: `/srv/${name}`, ...changes }), env).exited
  const inbox = createServer(async (socket) => {
    const prompt = JSON.parse((await text(socket)).split('\n')[1]).message.content
    heard.push(prompt.split('\n').at(-1))
    await hook('UserPromptSubmit', { prompt })
  }).listen(path)
  onTestFinished(() => void inbox.close())
  await hook('SessionStart.startup')
  const status = (wanted = () => true) => waitForStatus(phone, (each) => each.context.project === name && wanted(each))
  const { link, conversation } = await status()
  const remote = openRemote(phone, machine, link)
  const instruct = (order, more) => remote.instruct(order, { conversation, onQueued() {}, timeoutMs: 30_000, ...more })
  return {
    heard,
    hook,
    status,
    link,
    machine,
    conversation,
    instruct,
    /** What the agent has heard, once a genuine message that was sent after all the others has arrived. */
    async heardSoFar() {
      expect(await instruct(say('marker'))).toMatchObject({ state: 'taken' })
      return heard.filter((words) => words !== 'marker')
    },
  }
}

/** Instructions that the device has signed under one ticket, and that the relay has kept back. */
async function keepBack(device, { machine, link, conversation }, ...texts) {
  const kept = []
  let calls = 0
  const call = (route, input, signal) =>
    route === api.putInstruction && calls++ > 0
      ? Promise.resolve(kept.push(input.envelope))
      : device.call(route, input, signal)
  const remote = openRemote({ ...device, call }, machine, link)
  for (const words of texts)
    expect(await remote.instruct(say(words), { conversation, timeoutMs: 1 })).toEqual({ state: 'unconfirmed' })
  return kept
}

const deliver = (phone, { machine, link }, envelope) =>
  phone.call(api.putInstruction, { id: link, machine, message: randomId(), envelope })

describe('an instruction', () => {
  test('that is repeated is carried out once, and one that has been overtaken not at all', async () => {
    const desk = await openDesk(services)
    const agent = await startAgent(desk, 'shop')
    const [first, second, third] = await keepBack(desk.phone, agent, 'first', 'second', 'third')
    for (const envelope of [first, first, third, second, third, first]) await deliver(desk.phone, agent, envelope)
    expect(await agent.heardSoFar()).toEqual(['first', 'third'])
  })

  test('that has been overtaken by one under a later ticket does nothing', async () => {
    const desk = await openDesk(services)
    const agent = await startAgent(desk, 'shop')
    const { machine, link, conversation } = agent
    let [kept, calls] = [undefined, 0]
    async function call(route, input, signal) {
      if (route !== api.putInstruction || calls++ !== 1) return desk.phone.call(route, input, signal)
      kept = input.envelope
    }
    const remote = openRemote({ ...desk.phone, call }, machine, link)
    await remote.instruct(say('first'), { conversation, timeoutMs: 1 })
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 0.6 * limits.ticketMs, shouldAdvanceTime: true })
    onTestFinished(() => void vi.useRealTimers())
    await remote.instruct(say('second'), { conversation, onQueued() {} })
    await deliver(desk.phone, agent, kept)
    expect(await agent.heardSoFar()).toEqual(['second'])
  })

  test('whose file the relay holds back is not overtaken, and does nothing once its device is removed', async () => {
    const middleman = await startMiddleman(services.relay.origin)
    onTestFinished(middleman.stop)
    const desk = await openDesk(services, { origin: middleman.origin })
    const [stolen, agent] = [await addMember(desk.phone, 'device'), await startAgent(desk, 'shop')]
    const release = new AbortController()
    middleman.lie(/\/files\//, async () => void (release.signal.aborted || (await once(release.signal, 'abort'))))
    const outcomes = []
    for (const [device, name] of [[desk.phone, 'first.txt'], [stolen, 'stolen.txt'], [desk.phone]]) {
      const files = name && [await describeFile(utf8(name), name)]
      if (files) await uploadFile(desk.phone, files[0], utf8(name))
      const remote = openRemote(device, agent.machine, agent.link)
      outcomes.push((await remote.instruct({ ...say('last'), files }, { conversation: agent.conversation })).state)
    }
    await desk.phone.append({ op: 'remove', member: stolen.self.id })
    await agent.instruct({ kind: 'folders' })
    release.abort()
    expect(await agent.heardSoFar()).toEqual([expect.stringContaining('first.txt'), 'last'])
    expect(outcomes).toEqual(['queued', 'queued', 'queued'])
  })

  test('gives the agent no character that controls a terminal', async () => {
    const agent = await startAgent(await openDesk(services), 'shop')
    await agent.instruct(say('\x1b]52;c;aGk=\x07\t\x9b2J 👩‍💻'))
    expect(agent.heard).toEqual(['⟨U+001B⟩]52;c;aGk=⟨U+0007⟩\t⟨U+009B⟩2J 👩‍💻'])
  })

  test('for a session in the background never goes to the session that lists it', async () => {
    const desk = await openDesk(services)
    const { pid } = desk.sandbox.start('sleep', ['600'])
    const [list, worker] = [
      await startAgent(desk, 'list'),
      await startAgent(desk, 'worker', { CLAUDE_PID: String(pid) }),
    ]
    const sessions = join(desk.sandbox.claudeConfig, 'sessions')
    mkdirSync(sessions)
    const session = { pid, sessionId: 'worker', kind: 'bg', name: 'Fix it', status: 'waiting' }
    writeFileSync(join(sessions, `${pid}.json`), JSON.stringify(session))
    await list.hook('Notification.idle_prompt', {
      notification_type: 'agent_needs_input',
      message: 'Fix it needs your input',
    })
    await worker.status(({ state }) => state === 'needs_you')
    await worker.instruct(say('for the worker'), { onQueued: undefined })
    await expect.poll(() => [list.heard, worker.heard]).toEqual([[], ['for the worker']])
  })

  test('that was queued when the link died is not said to be queued still, and is not carried out again', async () => {
    const desk = await openDesk(services)
    const path = join(desk.sandbox.dir, 'deaf.sock')
    let notes = 0
    const deaf = createServer((socket) => socket.resume().on('end', () => notes++)).listen(path)
    onTestFinished(() => void deaf.close())
    const agent = await startAgent(desk, 'shop', { CLAUDE_CODE_MESSAGING_SOCKET: path })
    const again = { id: randomId(), onQueued: undefined }
    for (const _ of [1, 2]) expect(await agent.instruct(say('once'), again)).toEqual({ state: 'queued' })
    const link = linkOf(desk.sandbox)
    process.kill(link, 'SIGKILL')
    await until('the link to die', () => linkOf(desk.sandbox) !== link)
    await agent.hook('Stop')
    await agent.instruct({ kind: 'folders' })
    expect(await agent.instruct(say('once'), { ...again, timeoutMs: 1000 })).toEqual({ state: 'unconfirmed' })
    expect(notes).toBe(1)
  })

  test('that was saved up for three minutes does nothing', async () => {
    const desk = await openDesk(services)
    const client = join(desk.sandbox.nodbellHome, 'bin/nodbell.cjs')
    const leap = "process.on('SIGUSR2', () => { const { now } = Date; Date.now = () => now() + 180_000 })"
    writeFileSync(client, readFileSync(client, 'utf8').replace('\n', `\n${leap}\n`))
    const agent = await startAgent(desk, 'shop')
    const [timely, late] = await keepBack(desk.phone, agent, 'timely', 'late')
    await deliver(desk.phone, agent, timely)
    await expect.poll(() => agent.heard).toEqual(['timely'])
    process.kill(linkOf(desk.sandbox), 'SIGUSR2')
    await deliver(desk.phone, agent, late)
    expect(await agent.heardSoFar()).toEqual(['timely'])
  })

  test('reaches only the conversation, link and machine that it names', async () => {
    const desk = await openDesk(services)
    const second = await openDesk(services, { device: desk.phone })
    const [named, beside] = [await startAgent(desk, 'named'), await startAgent(desk, 'beside')]
    const others = [await startAgent(desk, 'host', { NODBELL_HOST: 'other' }), await startAgent(second, 'machine')]
    const [envelope] = await keepBack(desk.phone, named, 'for one')
    for (const agent of [...others, named]) await deliver(desk.phone, agent, envelope)
    expect(await named.heardSoFar()).toEqual(['for one'])
    for (const agent of [beside, ...others]) expect(await agent.heardSoFar()).toEqual([])
  })

  test("does nothing if a removed device or the machine's own key signed it", async () => {
    const desk = await openDesk(services)
    const stolen = await addMember(desk.phone, 'device')
    const agent = await startAgent(desk, 'shop')
    const [before, after] = await keepBack(stolen, agent, 'before', 'after')
    await deliver(desk.phone, agent, before)
    await expect.poll(() => agent.heard).toEqual(['before'])
    const roster = await desk.phone.append({ op: 'remove', member: stolen.self.id })
    await deliver(desk.phone, agent, after)

    const pairing = JSON.parse(readFileSync(join(desk.sandbox.nodbellHome, 'machine.json'), 'utf8'))
    const copy = { ...pairing, keys: await importKeys(pairing.keys) }
    const recipient = roster.members.find(({ id }) => id === desk.machine)
    const asking = { id: randomId(), link: agent.link, channel: randomId(), counter: 0, order: { kind: 'ticket' } }
    await deliver(desk.phone, agent, await sealInstruction(copy, roster, recipient, asking))
    expect(await agent.heardSoFar()).toEqual(['before'])
    expect((await desk.sandbox.nodbell(['log'])).stdout).toMatch(
      /Ignored an instruction \(member_removed\).*\(forged\)/s,
    )
  })

  test('that is sent again is taken once, even by a link that has started again', async () => {
    const desk = await openDesk(services)
    const agent = await startAgent(desk, 'shop')
    const id = randomId()
    const [unsent] = await keepBack(desk.phone, agent, 'for the link before')
    expect(await agent.instruct(say('once'), { id })).toMatchObject({ state: 'taken' })
    const link = linkOf(desk.sandbox)
    process.kill(link, 'SIGKILL')
    await until('the link to die', () => linkOf(desk.sandbox) !== link)
    await agent.hook('Stop')
    await deliver(desk.phone, agent, unsent)
    expect(await agent.instruct(say('once'), { id })).toMatchObject({ state: 'taken' })
    expect(await agent.heardSoFar()).toEqual(['once'])
  })

  test('that gives the agent words needs the passkey, which signs all of it', async () => {
    const desk = await openDesk(services)
    const passkey = await addPasskey(desk.phone)
    const agent = await startAgent(desk, 'shop')
    await desk.sandbox.nodbell(['config', 'set', 'passkey', 'flagged'], { input: 'y\n' })
    let earlier
    const prove = async (challenge) => {
      earlier = passkey.assert(challenge)
      return earlier
    }
    const refused = { state: 'refused', reason: 'passkey_required' }
    expect(await agent.instruct(say('bare'))).toMatchObject(refused)
    expect(await agent.instruct(say('proven'), { prove })).toMatchObject({ state: 'taken' })
    expect(await agent.instruct(say('proven'), { prove: async () => earlier })).toMatchObject(refused)
    expect(await agent.instruct({ kind: 'command', name: 'clear' })).toMatchObject(refused)
    expect(await agent.instruct({ kind: 'stop', turn: 'any' })).not.toMatchObject(refused)
    expect([agent.heard, (await agent.status(({ passkey }) => passkey)).passkey.level]).toEqual([['proven'], 'flagged'])
  })

  test('past a limit, or that the link does not know, is refused at once', async () => {
    const agent = await startAgent(await openDesk(services), 'shop')
    for (const order of [
      say('x'.repeat(limits.messageCharacters + 1)),
      { kind: 'shell', command: 'id' },
      { ...say('Hi'), mode: 'bypass' },
    ]) {
      expect(await agent.instruct(order)).toMatchObject({ state: 'refused', reason: 'unsupported' })
    }
    expect(await agent.instruct(say('Hi'), { conversation: randomId() })).toMatchObject({
      reason: 'unknown_conversation',
    })
    expect(await agent.heardSoFar()).toEqual([])
  })
})

describe("the machine's settings", () => {
  test.each([
    ['are off', '{"replies": "off", "feed": "off"}'],
    ['cannot be read', '{"replies": "nope", "feed": 0.5}'],
    ['are in a broken file', '{"typing": "30s"'],
  ])('hold whatever a device sends when they %s, and typed prompts stay on the machine', async (_, config) => {
    const desk = await openDesk(services)
    writeFileSync(join(desk.sandbox.nodbellHome, 'config.json'), config)
    const agent = await startAgent(desk, 'shop')
    await agent.hook('UserPromptSubmit', { prompt: 'hunter2' })
    await desk.ask(payload('PermissionRequest.Bash', { session_id: 'shop' }))
    const status = await agent.status(({ state }) => state === 'needs_you')
    expect(status).toMatchObject({ can: [], restrictions: ['feed_off', 'replies_off'] })
    const orders = [
      say('Hi'),
      { kind: 'command', name: 'clear' },
      { kind: 'watch' },
      { kind: 'changes' },
      { kind: 'file', path: 'a' },
    ]
    const reasons = await Promise.all(orders.map(async (order) => (await agent.instruct(order)).reason))
    expect(reasons).toEqual(['replies_off', 'replies_off', 'feed_off', 'feed_off', 'feed_off'])
    expect(JSON.stringify([agent.heard, await statuses(desk.phone), await cards(desk.phone)])).not.toMatch(
      /hunter2|"Hi"/,
    )
  })

  test('of a pairing from 0.1.0 allow only a follow-up, until the user agrees at the machine', async () => {
    const desk = await openDesk(services)
    const file = join(desk.sandbox.nodbellHome, 'machine.json')
    writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), allows: undefined }))
    writeFileSync(join(desk.sandbox.nodbellHome, 'config.json'), '{"replies": "on"}')
    expect((await desk.sandbox.nodbell(['install'], { env: { PATH: '/usr/bin:/bin' } })).stdout).toContain(
      'config set feed on',
    )
    const agent = await startAgent(desk, 'shop')
    await agent.hook('UserPromptSubmit')
    const notAgreed = { state: 'refused', reason: 'not_agreed' }
    expect(await agent.instruct(say('mid-turn'))).toMatchObject(notAgreed)
    expect(await agent.instruct({ kind: 'watch' })).toMatchObject(notAgreed)
    await agent.hook('Stop')
    expect(await agent.status(({ state }) => state === 'idle')).toMatchObject({
      can: ['say'],
      saysAs: 'note',
      restrictions: ['not_agreed'],
    })
    expect(await agent.instruct(say('follow-up'))).toMatchObject({ state: 'taken' })

    await desk.sandbox.nodbell(['config', 'set', 'replies', 'on'])
    expect(await agent.instruct(say('agreed'))).toMatchObject({ state: 'taken' })
    expect(await agent.instruct({ kind: 'watch' })).toMatchObject(notAgreed)
    expect(agent.heard).toEqual(['follow-up', 'agreed'])
  })
})
