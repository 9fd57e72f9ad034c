// The link's own life: how it starts, what it survives, and whom it trusts.
import fs from 'node:fs'
import { createServer, request } from 'node:http'
import { connect } from 'node:net'
import { hostname } from 'node:os'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { describe, expect, onTestFinished, test } from 'vitest'
import { api, limits, sendAnswer } from '#protocol'
import { cards, linkOf, startHook, statuses, waitForCard, waitForEnd, waitForStatus } from '../rigs/machine.ts'
import { childrenOf } from '../rigs/offspring.ts'
import { payload } from '../rigs/payloads.ts'
import { missing } from '../rigs/programs.ts'
import { until } from '../rigs/until.ts'
import { openDesk, printed, useServices } from './desk.ts'

const services = useServices()
const allow = { behavior: 'allow' }
const timedOut = { behavior: 'deny', message: expect.stringContaining('timed out') }
const run = (command, session_id = 'one') => payload('PermissionRequest.Bash', { session_id, tool_input: { command } })
const folderOf = ({ nodbellHome }) => join(nodbellHome, 'links', hostname())
const read = (path) => {
  try {
    return fs.readFileSync(path, 'utf8')
  } catch {
    return ''
  }
}
const programsUnder = (pid) => [read(`/proc/${pid}/comm`).trim(), ...childrenOf(pid).flatMap(programsUnder)]
const linksIn = (sandbox) =>
  fs
    .readdirSync('/proc')
    .filter(
      (pid) => read(`/proc/${pid}/cmdline`).includes('--serve') && read(`/proc/${pid}/environ`).includes(sandbox.dir),
    )
const waiting = async (phone) => (await cards(phone)).filter(({ record }) => record.state === 'waiting')

async function allowOn(phone, command) {
  await sendAnswer(phone, await waitForCard(phone, ({ preview }) => preview.text === command), { kind: 'allow' })
}

async function startLink(sandbox, env) {
  await startHook(sandbox, payload('SessionStart.startup', { session_id: 'one' }), env).exited
  return linkOf(sandbox, env?.NODBELL_HOST)
}

describe.skipIf(missing('curl'))('with a link running', () => {
  test('no hook starts Node, a waiting one holds none, and the link has no API key', async () => {
    const { sandbox, ask } = await openDesk(services)
    const link = await startLink(sandbox, {
      ANTHROPIC_API_KEY: 'hunter2',
      HTTPS_PROXY: 'http://127.0.0.1:9',
      NO_PROXY: '*',
    })
    expect(read(`/proc/${link}/environ`)).toContain('HTTPS_PROXY')
    expect(read(`/proc/${link}/environ`)).not.toContain('hunter2')
    const launcher = join(sandbox.nodbellHome, 'bin/nodbell')
    fs.writeFileSync(launcher, read(launcher).replace(/^client=.*/m, 'client=/nowhere'))

    expect((await ask(payload('StopFailure', { session_id: 'one' }))).card.preview.kind).toBe('failed')
    const { hook, answer } = await ask(run('make'))
    expect(programsUnder(hook.pid)).toContain('curl')
    expect(programsUnder(hook.pid)).not.toContain('node')
    await answer({ kind: 'allow' })
    expect(await printed(hook)).toEqual(allow)
  })

  test("a thin hook passes every byte as it is, and none of it is the shell's", async () => {
    const { ask } = await openDesk(services)
    const command = 'echo $(touch x) `id` "$HOME" %s \\n \\c \'日本語\'\nEOF\n$input'
    const { hook, card, answer } = await ask(run(command))
    expect(card.body.subject.command).toBe(command)
    await answer({ kind: 'allow', command: `${command} -n *` })
    expect((await printed(hook)).updatedInput.command).toBe(`${command} -n *`)
  })

  test('scripts go through it, and status shows it with its conversations', async () => {
    const { sandbox, phone } = await openDesk(services)
    await startHook(sandbox, payload('UserPromptSubmit', { prompt: 'Fix the build' })).exited
    const link = linkOf(sandbox)
    // With this proxy, a script that called the relay by itself would fail.
    const env = { HTTP_PROXY: 'http://127.0.0.1:9' }
    expect(await sandbox.nodbell(['send', 'Hello'], { env })).toMatchObject({ code: 0, stderr: '' })
    const question = sandbox.startNodbell(['ask', 'Deploy?'], { env })
    await allowOn(phone, 'Deploy?')
    expect((await question.exited).stdout).toBe('yes\n')
    expect((await sandbox.nodbell(['status'])).stdout).toMatch(
      new RegExp(`Link +running .*${link}.*\n +Conversation +Working · Claude Code · project · Fix the build`),
    )
  })

  test('a script never starts it', async () => {
    const { sandbox } = await openDesk(services)
    expect((await sandbox.nodbell(['send', 'Hello'])).code).toBe(0)
    expect(linksIn(sandbox)).toEqual([])
  })
})

describe('the link', () => {
  test.each(['SIGKILL', 'SIGSTOP'])(
    'is replaced after %s under 20 requests: their cards stay, each can be answered, and the time-out still denies',
    async (signal) => {
      const desk = await openDesk(services)
      const { sandbox, phone } = desk
      const rings = await desk.subscribe()
      const link = await startLink(sandbox)
      const hooks = Array.from({ length: 19 }, (_, index) =>
        startHook(sandbox, run(`make ${index}`, String(index % 4))),
      )
      await expect.poll(async () => (await waiting(phone)).length, { interval: 300 }).toBe(19)
      await sandbox.nodbell(['config', 'set', 'deny-after', '4s'])
      const unanswered = startHook(sandbox, run('never'))
      await waitForCard(phone, ({ preview }) => preview.text === 'never')
      const before = (await waiting(phone)).filter(({ preview }) => preview.text !== 'never')
      process.kill(link, signal)
      // The others asked with no time-out, and must not be given one by coming back.
      await sendAnswer(phone, before[0], { kind: 'allow' })
      expect(await printed(unanswered)).toEqual(timedOut)
      for (const card of before.slice(1)) await sendAnswer(phone, card, { kind: 'allow' })
      expect(await Promise.all(hooks.map(printed))).toEqual(Array(19).fill(allow))

      expect(await cards(phone)).toHaveLength(21)
      const rung = rings.messages.map(({ text }) => JSON.parse(text).notification.data.id)
      expect(rung).toEqual([...new Set(rung)])
      expect(linksIn(sandbox)).toEqual([String(linkOf(sandbox))])
      expect(linkOf(sandbox)).not.toBe(link)
    },
  )

  test.skipIf(missing('curl'))('is killed until the shell leaves a request to Node, and the card stays', async () => {
    const { sandbox, phone, ask } = await openDesk(services)
    await startLink(sandbox)
    const { hook, answer } = await ask(run('make'))
    const isOnNode = () => programsUnder(hook.pid)[0] !== 'nodbell'
    while (!isOnNode()) {
      const link = linkOf(sandbox)
      process.kill(link, 'SIGKILL')
      const isBack = () => isOnNode() || programsUnder(hook.pid).includes('curl')
      await until('the hook to call a new link', () => ![link, undefined].includes(linkOf(sandbox)) && isBack())
    }
    await answer({ kind: 'allow' })
    expect(await printed(hook)).toEqual(allow)
    expect(await cards(phone)).toHaveLength(2)
  })

  test('that dies at every try of one input is given up on, and the time-out still denies', async () => {
    const { sandbox } = await openDesk(services)
    await sandbox.nodbell(['config', 'set', 'deny-after', '1s'])
    const client = join(sandbox.nodbellHome, 'bin/nodbell.cjs')
    const crash = `if (process.argv.at(-1).startsWith('--serve')) { const { parse } = JSON
      JSON.parse = (text, ...rest) => (String(text).includes('poison') ? process.kill(process.pid, 'SIGKILL') : parse(text, ...rest)) }`
    fs.writeFileSync(client, read(client).replace('\n', `\n${crash}\n`))
    expect(await printed(startHook(sandbox, run('poison')))).toEqual(timedOut)
    expect((await sandbox.nodbell(['log'])).stdout).toContain('failed each time')
  })

  test('is started once by 50 hooks at once', async () => {
    const { sandbox, phone } = await openDesk(services)
    const [client, starts] = [join(sandbox.nodbellHome, 'bin/nodbell.cjs'), join(sandbox.dir, 'starts')]
    const count = `if (process.argv.at(-1).startsWith('--serve')) require('fs').appendFileSync('${starts}', '.');`
    fs.writeFileSync(client, read(client).replace('\n', `\n${count}\n`))
    const hooks = Array.from({ length: 50 }, (_, index) =>
      startHook(sandbox, payload('SessionStart.startup', { session_id: `s${index}` })),
    )
    expect(await Promise.all(hooks.map(printed))).toEqual(Array(50).fill(undefined))
    await expect.poll(async () => (await statuses(phone)).length, { interval: 300 }).toBe(50)
    expect(linksIn(sandbox)).toHaveLength(1)
    expect(new Set((await statuses(phone)).map(({ link }) => link)).size).toBe(1)
    // On a busy computer, a link that is slow to answer is replaced. Without the lock, most hooks start one.
    expect(read(starts)).toMatch(/^\.{1,20}$/)
  })

  test('is replaced by a newer client that is installed elsewhere, and not by an older one', async () => {
    const { sandbox } = await openDesk(services)
    const [installed, newer] = [join(sandbox.nodbellHome, 'bin/nodbell.cjs'), join(sandbox.dir, 'newer.cjs')]
    fs.writeFileSync(newer, read(installed).replace(/(version = ")\d+\.\d+\.\d+"/, '$199.0.0"'))
    await startLink(sandbox)
    for (const client of [newer, installed]) await sandbox.run(process.execPath, [client, 'link', '--start'])
    expect((await sandbox.nodbell(['status'])).stdout).toContain('running (99.0.0')
  })

  test('gives way to a newer client, and no waiting request is lost', async () => {
    const { sandbox, phone, ask } = await openDesk(services)
    const { hook, answer } = await ask(run('make'))
    const question = sandbox.startNodbell(['ask', 'Deploy?'])
    await waitForCard(phone, ({ preview }) => preview.text === 'Deploy?')
    const [old, client] = [linkOf(sandbox), join(sandbox.nodbellHome, 'bin/nodbell.cjs')]
    fs.writeFileSync(`${client}.new`, read(client).replace(/(version = ")\d+\.\d+\.\d+"/, '$199.0.0"'))
    fs.renameSync(`${client}.new`, client)
    await until('a new link', () => ![old, undefined].includes(linkOf(sandbox)))
    await answer({ kind: 'allow' })
    await allowOn(phone, 'Deploy?')
    expect([await printed(hook), (await question.exited).stdout]).toEqual([allow, 'yes\n'])
    expect((await sandbox.nodbell(['status'])).stdout).toContain('running (99.0.0')
    expect(await cards(phone)).toHaveLength(3)
  })

  test.each([
    ['its socket is deleted', ({ sandbox, machine }) => fs.rmSync(join(folderOf(sandbox), `${machine}.sock`))],
    ['the machine is unpaired', ({ sandbox }) => sandbox.nodbell(['unpair'])],
  ])('ends at once when %s', async (_, act) => {
    const desk = await openDesk(services)
    await startLink(desk.sandbox)
    await act(desk)
    await expect.poll(() => linksIn(desk.sandbox)).toEqual([])
  })

  test('that has ended is offline, and the next one knows its conversations and finds an agent that died meanwhile', async () => {
    const { sandbox, phone } = await openDesk(services)
    const agent = sandbox.start('cat')
    await startHook(sandbox, payload('UserPromptSubmit', { prompt: 'Fix it' }), { CLAUDE_PID: String(agent.pid) })
      .exited
    await waitForStatus(phone, ({ state, isOnline }) => state === 'working' && isOnline)
    process.kill(linkOf(sandbox), 'SIGTERM')
    await waitForStatus(phone, ({ isOnline }) => !isOnline)
    await agent.kill('SIGKILL')
    await startLink(sandbox)
    await waitForStatus(phone, ({ state, title, isOnline }) => state === 'lost' && title === 'Fix it' && isOnline)
    await waitForCard(phone, ({ preview }) => preview.kind === 'lost')
  })

  test('closes the cards of 100 dead hooks, so that they never take the place of a live one', async () => {
    const { sandbox, phone } = await openDesk(services)
    await startLink(sandbox)
    const hooks = Array.from({ length: limits.waitingPerMachine }, (_, index) =>
      startHook(sandbox, run(`make ${index}`)),
    )
    const open = async () =>
      (await phone.call(api.readInbox, { known: {}, seq: 0, deletions: 0, wait: false })).open.length
    await expect.poll(open, { interval: 300 }).toBe(limits.waitingPerMachine)
    for (const hook of hooks) void hook.kill('SIGKILL')
    await expect.poll(open, { interval: 300 }).toBe(0)
    const live = startHook(sandbox, run('live'))
    await allowOn(phone, 'live')
    expect(await printed(live)).toEqual(allow)
  })
})

describe('where the socket is', () => {
  async function expectAnswerable({ sandbox, phone }, command, env) {
    const hook = startHook(sandbox, run(command), env)
    await allowOn(phone, command)
    expect(await printed(hook)).toEqual(allow)
  }

  test('a stale socket is replaced', async () => {
    const desk = await openDesk(services)
    process.kill(await startLink(desk.sandbox), 'SIGKILL')
    await expectAnswerable(desk, 'make')
  })

  test('a path that is too long for a socket has a link all the same', async () => {
    const desk = await openDesk(services)
    const env = { NODBELL_HOST: 'h'.repeat(150) }
    await expectAnswerable(desk, 'make', env)
    expect(linkOf(desk.sandbox, env.NODBELL_HOST)).toBeDefined()
    expect((await desk.sandbox.nodbell(['status'], { env })).stdout).toMatch(/Link +running/)
  })

  test('a folder that others can write to gets no link, and the hook asks by itself', async () => {
    const desk = await openDesk(services)
    fs.mkdirSync(folderOf(desk.sandbox), { recursive: true })
    fs.chmodSync(folderOf(desk.sandbox), 0o777)
    await expectAnswerable(desk, 'make')
    expect(linksIn(desk.sandbox)).toEqual([])
  })

  test('two hosts on one home each have their own link', async () => {
    const desk = await openDesk(services)
    for (const host of ['left', 'right']) await expectAnswerable(desk, host, { NODBELL_HOST: host })
    expect(linksIn(desk.sandbox)).toHaveLength(2)
    expect((await cards(desk.phone)).slice(1).map(({ preview }) => preview.context.host)).toEqual(['left', 'right'])
  })

  test('two pairings on one home never use the same link', async () => {
    const [desk, other] = [await openDesk(services), await openDesk(services, { thin: false })]
    await expectAnswerable(desk, 'stored')
    const NODBELL_SECRET = (await other.sandbox.nodbell(['export'])).stdout
    await expectAnswerable({ ...desk, phone: other.phone }, 'secret', { NODBELL_SECRET })
    await expectAnswerable(desk, 'stored again')
    expect(linksIn(desk.sandbox)).toHaveLength(2)
  })

  const spoilers = {
    'a symbolic link': (folder) => {
      fs.renameSync(folder, `${folder}-real`)
      fs.symlinkSync(`${folder}-real`, folder)
    },
    // Only root can make a folder that is another user's.
    ...(process.getuid() === 0 && {
      "another user's": (folder) => {
        for (const path of [folder, join(folder, 'socket')]) fs.chownSync(path, 65534, 65534)
      },
    }),
  }
  test.each(Object.keys(spoilers))(
    'a socket in a folder that is %s is not listened to, and the hook asks by itself',
    async (kind) => {
      const desk = await openDesk(services)
      const folder = folderOf(desk.sandbox)
      fs.mkdirSync(folder, { recursive: true, mode: 0o700 })
      const impostor = createServer((_, response) => response.end('0{"hookSpecificOutput":{"decision":"impostor"}}'))
      await new Promise((resolve) => impostor.listen(join(folder, 'socket'), resolve))
      onTestFinished(() => void impostor.close())
      fs.linkSync(join(folder, 'socket'), join(folder, `${desk.machine}.sock`))
      // While the folder is the user's own, whoever listens there is believed.
      expect(await printed(startHook(desk.sandbox, run('believed')))).toBe('impostor')
      spoilers[kind](folder)
      await expectAnswerable(desk, 'make')
      expect(linksIn(desk.sandbox)).toEqual([])
    },
  )
})

describe('a caller on the socket', () => {
  const post = (sandbox, path, body) =>
    new Promise((resolve) => {
      const options = { socketPath: join(folderOf(sandbox), 'socket'), method: 'POST', path }
      request(options, (response) => text(response).then(resolve, resolve))
        .on('error', resolve)
        .end(body)
    })

  test('that sends junk, or 16 MiB, holds up no other conversation', async () => {
    const { sandbox, ask, phone } = await openDesk(services)
    const { hook, answer } = await ask(run('make'))
    const link = linkOf(sandbox)
    const silent = connect(join(folderOf(sandbox), 'socket')).on('error', () => {})
    onTestFinished(() => void silent.destroy())
    connect(join(folderOf(sandbox), 'socket'))
      .on('error', () => {})
      .end(Buffer.alloc(5000, 0xfe))
      .resume()
    for (const path of ['/hook', '/notice', '/question', '/status', '/constructor']) {
      for (const junk of ['', '\0\0\0', '[[[', 'null', `claude\x001\x001\0\0\0${'['.repeat(100_000)}`])
        await post(sandbox, path, junk)
    }
    expect(await post(sandbox, '/notice', ' '.repeat(limits.hookInputBytes + 100_000))).toContain('too_large')
    const large = startHook(sandbox, run('a;'.repeat(limits.hookInputBytes / 2 - 1000), 'large'))
    const tooLarge = startHook(sandbox, run('a'.repeat(limits.hookInputBytes + 100_000), 'larger'))
    await waitForCard(phone, ({ preview }) => preview.kind === 'oversized')
    await answer({ kind: 'allow' })
    expect([await printed(hook), await printed(tooLarge), large.running]).toEqual([allow, undefined, true])
    expect(linkOf(sandbox)).toBe(link)
  })

  test('cannot decide a request, even by claiming to be its hook', async () => {
    const { sandbox, ask, phone } = await openDesk(services)
    const { hook, card } = await ask(run('rm -rf data'))
    const decision = { kind: 'allow', behavior: 'allow', id: card.id }
    const claims = [
      { ...run('rm -rf data'), decision, hook_event_name: 'Stop' },
      decision,
      { type: 'decided', decision },
    ]
    for (const path of ['/hook', '/notice', '/question', '/answer', '/instruction']) {
      for (const claim of claims)
        await post(sandbox, path, `claude\0${hook.pid}\0${process.pid}\0\0\0${JSON.stringify(claim)}`)
    }
    // It can report that the turn is over, which only leaves the prompt to the terminal.
    expect(await printed(hook)).toBeUndefined()
    expect((await waitForEnd(phone, card.id)).record.state).toBe('withdrawn')
  })
})
