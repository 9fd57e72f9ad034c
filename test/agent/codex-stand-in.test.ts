// A stand-in for Codex's shared server, for what the real one cannot be made to do on demand.
import { once } from 'node:events'
import { chmodSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { WebSocketServer } from 'ws'
import { sendAnswer } from '#protocol'
import { openDesk, useServices } from '../hook/desk.ts'
import { cards, linkOf, waitForCard, waitForEnd, waitForStatus } from '../rigs/machine.ts'
import { until } from '../rigs/until.ts'
import { fakeProgram } from '../scripts/screen.ts'

const services = useServices()
const captured = (name) => JSON.parse(readFileSync(`test/fixtures/codex/${name}.json`, 'utf8'))
const COMMAND = 'item/commandExecution/requestApproval'

async function standIn() {
  const desk = await openDesk(services)
  const { sandbox, phone } = desk
  // With no terminal of its own, the link would take those of the tests that run beside this one for the user's.
  writeFileSync(join(sandbox.nodbellHome, 'config.json'), '{"typing": "0s"}')
  const [home, folder] = [join(sandbox.home, '.codex'), join(sandbox.dir, 'sockets')]
  for (const each of [folder, join(home, 'app-server-control'), join(home, 'app-server-daemon')]) {
    mkdirSync(each, { recursive: true, mode: 0o700 })
  }
  const http = createServer().listen(join(folder, 'socket'))
  await once(http, 'listening')
  onTestFinished(() => void http.close())
  chmodSync(join(folder, 'socket'), 0o600)
  symlinkSync(join(folder, 'socket'), join(home, 'app-server-control/app-server-control.sock'))
  // The hooks are its children, as they are the real server's.
  const daemon = sandbox.start('/bin/sh', ['-s', 'app-server'])
  const noteDaemon = (pid) => writeFileSync(join(home, 'app-server-daemon/daemon.pid'), JSON.stringify({ pid }))
  noteDaemon(daemon.pid)

  const server = { status: { type: 'active', activeFlags: [] }, open: [], calls: [], answers: [], connections: 0 }
  const sockets = new WebSocketServer({ server: http })
  const send = (message) => [...sockets.clients].map((client) => client.send(JSON.stringify(message)))
  sockets.on('connection', (socket) => {
    server.connections++
    socket.on('message', (data) => {
      const { id, method, params, ...answer } = JSON.parse(data)
      if (!method) return void server.answers.push({ id, ...answer })
      server.calls.push(`${method} ${params?.threadId ?? ''}`.trim())
      const thread = { id: params?.threadId, sessionId: params?.threadId, cwd: sandbox.project, status: server.status }
      if (id !== undefined) send({ id, result: { thread, model: 'mock', data: ['ours', 'theirs'] } })
      if (method === 'thread/resume') server.open.map(send)
    })
  })

  // As a killed server leaves it, with a turn that never ends.
  const transcript = join(sandbox.dir, 'rollout.jsonl')
  writeFileSync(transcript, '{"type":"event_msg","payload":{"type":"task_started"}}\n')
  let hooks = 0
  return {
    ...desk,
    server,
    folder,
    sockets,
    send,
    noteDaemon,
    /** Resolves once the hook has exited. */
    hook(name, variables = '') {
      const input = { ...captured(name), session_id: 'ours', transcript_path: transcript, cwd: sandbox.project }
      const [file, done] = [join(sandbox.dir, `hook-${++hooks}`), `hook ${hooks} is done`]
      writeFileSync(file, JSON.stringify(input))
      daemon.stdin.write(`${variables} ${sandbox.nodbellHome}/bin/nodbell hook --agent codex <${file}; echo ${done}\n`)
      return daemon.waitFor(done)
    },
    setStatus(status) {
      server.status = status
      send({ method: 'thread/status/changed', params: { threadId: 'ours', status } })
    },
    request(method, params) {
      const usual = { threadId: 'ours', itemId: 'item', cwd: sandbox.project }
      server.open.push({ id: server.open.length, method, params: { ...usual, ...params } })
      send(server.open.at(-1))
    },
    card: (kind, text = '') =>
      waitForCard(phone, ({ preview }) => preview.kind === kind && preview.text.includes(text)),
    answered: (count) => until('an answer', () => server.answers.length >= count && server.answers),
  }
}

test("a request that is not known, or is another conversation's, is never answered, and a wait on one still rings", async () => {
  const { phone, server, hook, request, setStatus, card, answered } = await standIn()
  await hook('PermissionRequest.Bash')
  setStatus({ type: 'active', activeFlags: ['waitingOnApproval'] })
  request('item/something/new', {})
  request('item/tool/requestUserInput', { questions: 'in another shape' })
  request(COMMAND, { threadId: 'theirs', command: 'touch theirs' })
  const waiting = await card('attention', 'Codex is waiting')
  setStatus({ type: 'active', activeFlags: [] })
  await waitForCard(phone, ({ id, receipt }) => id === waiting.id && receipt?.state === 'withdrawn')

  request(COMMAND, { command: 'touch ours', runAs: 'root' })
  const asked = await card('command')
  expect(asked.body).toMatchObject({ subject: { command: 'touch ours' }, extra: { runAs: 'root' } })
  await sendAnswer(phone, asked, { kind: 'allow' })
  expect(await answered(1)).toEqual([{ id: 3, result: { decision: 'accept' } }])
  expect(server.calls.filter((call) => call.startsWith('thread/resume'))).toEqual(['thread/resume ours'])
})

test("the server's request has buttons only on the user's own session bus, since any caller can name another", async () => {
  const { sandbox, hook, request } = await standIn()
  const calls = await fakeProgram(sandbox, 'notify-send')
  async function hasButtons(bus, command) {
    await hook(
      'PermissionRequest.Bash',
      `WAYLAND_DISPLAY=test XDG_CURRENT_DESKTOP=GNOME DBUS_SESSION_BUS_ADDRESS=unix:path=${bus}`,
    )
    request(COMMAND, { command })
    const { args } = await until('a notification', async () =>
      (await calls()).find(({ args }) => args.at(-1).includes(command)),
    )
    return args.some((argument) => argument.startsWith('--action'))
  }
  expect(await hasButtons(join(sandbox.dir, 'bus'), 'touch one')).toBe(false)
  expect(await hasButtons(`/run/user/${process.getuid()}/bus`, 'touch two')).toBe(true)
})

test('what cannot be shown whole has no Allow, and a secret is left to the terminal', async () => {
  const { phone, hook, request, card } = await standIn()
  await hook('PermissionRequest.Bash')
  const secret = { id: 'key', header: 'Key', question: 'Which key?', isOther: true, isSecret: true }
  request('item/tool/requestUserInput', { questions: [secret] })
  expect((await waitForEnd(phone, (await card('questions')).id)).receipt).toMatchObject({ state: 'handed_back' })

  const form = { serverName: 'shop', mode: 'form', message: 'May I?', requestedSchema: { properties: {} } }
  request('item/fileChange/requestApproval', {})
  request(COMMAND, { command: null })
  request(COMMAND, { command: 'touch x', limit: 2 ** 60 })
  request('mcpServer/elicitation/request', { ...form, _meta: { codex_approval_kind: 'mcp_tool_call', tool_name: 'x' } })
  request('mcpServer/elicitation/request', { ...form, requestedSchema: { properties: { a: { type: 'object' } } } })
  const omissions = async () => (await cards(phone)).flatMap(({ body }) => body.incomplete ?? []).sort()
  await expect.poll(omissions).toEqual(['arguments', 'arguments', 'arguments', 'fields', 'number'])
})

test('a card outlives a broken connection, and the link leaves the server once the conversation is idle', async () => {
  const { phone, server, sockets, hook, request, setStatus, card, answered } = await standIn()
  await hook('PermissionRequest.Bash')
  request(COMMAND, { command: 'touch x' })
  const asked = await card('command')
  for (const client of sockets.clients) client.terminate()
  await until('another connection', () => server.connections === 2)
  await sendAnswer(phone, asked, { kind: 'deny' })
  expect(await answered(1)).toEqual([{ id: 0, result: { decision: 'decline' } }])
  expect((await cards(phone)).filter(({ preview }) => preview.kind === 'command')).toHaveLength(1)

  await hook('Stop')
  setStatus({ type: 'idle' })
  await waitForStatus(phone, ({ state }) => state === 'idle')
  await until('the link to leave', () => sockets.clients.size === 0)
})

test('the name that Codex gave a conversation is taken back when the feed is turned off', async () => {
  const { sandbox, phone, hook, send } = await standIn()
  await hook('UserPromptSubmit')
  await hook('PermissionRequest.Bash')
  send({ method: 'thread/name/updated', params: { threadId: 'ours', threadName: 'Fix the build' } })
  await waitForStatus(phone, ({ title }) => title === 'Fix the build')
  await sandbox.nodbell(['config', 'set', 'feed', 'off'])
  expect((await waitForStatus(phone, ({ restrictions }) => restrictions.includes('feed_off'))).title).toBeUndefined()
})

test('a link that hangs under a request is replaced, and the time-out still denies', async () => {
  const { sandbox, phone, hook, request, card, answered } = await standIn()
  await sandbox.nodbell(['config', 'set', 'deny-after', '10s'])
  await hook('PermissionRequest.Bash')
  request(COMMAND, { command: 'touch x' })
  const { id } = await card('command')
  const hung = linkOf(sandbox)
  process.kill(hung, 'SIGSTOP')
  expect(await answered(1)).toEqual([{ id: 0, result: { decision: 'decline' } }])
  expect((await waitForEnd(phone, id)).receipt).toMatchObject({ reason: 'timed_out' })
  expect(linkOf(sandbox)).not.toBe(hung)
})

test.each([
  ['others can write to the folder of its socket', ({ folder }) => chmodSync(folder, 0o777), 0],
  ['it is not the process that runs the conversation', ({ noteDaemon }) => noteDaemon(process.pid), 0],
  ['it does not have the conversation loaded', ({ setStatus }) => setStatus({ type: 'notLoaded' }), 1],
])('the hook asks, and not the server, when %s', async (_, arrange, connections) => {
  const desk = await standIn()
  arrange(desk)
  const hook = desk.hook('PermissionRequest.Bash')
  const asked = await desk.card('command', 'touch x')
  expect(Math.min(desk.server.connections, 1)).toBe(connections)
  expect(desk.server.calls).not.toContain('thread/resume ours')
  await sendAnswer(desk.phone, asked, { kind: 'deny' })
  await hook
})
