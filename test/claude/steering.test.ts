// Writing to, stopping and commanding the real Claude Code from a phone.
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { hostname } from 'node:os'
import { describe, expect, test } from 'vitest'
import { HOUR, SECOND, sendAnswer } from '#protocol'
import { useServices } from '../hook/desk.ts'
import { lineOf, readerOf } from '../remote/phone.ts'
import { cards, linkOf, waitForCard, waitForEnd, waitForStatus } from '../rigs/machine.ts'
import { bash, subagent } from '../rigs/model.ts'
import { missing } from '../rigs/programs.ts'
import { until } from '../rigs/until.ts'
import { NOT_THE_USER, openSession } from './session.ts'

const services = useServices()
const allowsBash = { permissions: { allow: ['Bash'] } }
const waitFor = (name: string) => bash(`touch began-${name}; until [ -e ${name} ]; do sleep 0.1; done`)

describe.skipIf(missing('tmux'))('with the mod', () => {
  test("a message is the user's own in every state, and a half-typed prompt survives it", async () => {
    const { model, claude, phone, say, status, card, file, waitForFile } = await openSession(services, {
      settings: { permissions: { allow: ['Bash'], ask: ['Bash(touch asked)'] } },
    })
    await claude.type('half a thought')
    await claude.waitFor('half a thought')
    expect(await say(model.script(waitFor('go'), bash('touch asked'), 'First done.'))).toBe('taken')

    await waitForFile('began-go')
    const whileWorking = say('While you work: 日本語も')
    await status(({ messages }) => messages.at(-1)?.state === 'queued')
    writeFileSync(file('go'), '')
    expect(await whileWorking).toBe('taken')
    await model.waitUntilTold('While you work: 日本語も')

    const asked = await card('touch asked')
    const behindDialog = say('Behind the dialog')
    await status(({ messages }) => messages.at(-1)?.state === 'queued')
    await sendAnswer(phone, asked, { kind: 'allow' })
    expect(await behindDialog).toBe('taken')
    await card('First done.')

    expect(await say(model.script({ status: 400 }))).toBe('taken')
    await status(({ failure }) => failure)
    expect(await say('/exit is not what I mean')).toBe('taken')
    await model.waitUntilTold('`/exit` is not what I mean')

    expect(model.told()).not.toMatch(NOT_THE_USER)
    expect(model.told()).not.toContain('half a thought')
    expect(await claude.waitFor('is not what I mean')).toMatch(/❯.half a thought/)
  })

  test('Stop kills the running command and runs no further one, and the next message is taken', async () => {
    const { model, phone, remote, say, status, file, waitForFile, card } = await openSession(services, {
      settings: { permissions: { allow: ['Bash'], ask: ['Bash(touch asked*)'] } },
    })
    await say(
      model.script([bash('echo $$ > pid; touch began; exec sleep 100'), bash('touch second')], bash('touch third')),
    )
    await waitForFile('began')
    const { turn = '' } = await status(({ can }) => can.includes('stop'))
    expect(await remote.refusalOf({ kind: 'stop', turn: 'an earlier one' })).toBe('too_late')
    const command = `/proc/${readFileSync(file('pid'), 'utf8').trim()}`
    expect(existsSync(command)).toBe(true)

    await remote.ask({ kind: 'stop', turn })
    await until('the command to be dead', () => !existsSync(command), 5000)
    expect(await status(({ state }) => state === 'idle')).toMatchObject({ saysAs: 'user' })
    const feed = await remote.watch()
    await expect
      .poll(
        () =>
          feed
            .entries()
            .map(lineOf)
            .filter((line) => line === 'interrupted:'),
        { timeout: 10_000 },
      )
      .toHaveLength(1)

    // While the model thinks, there is no command to end.
    await say(model.script(() => new Promise(() => {})))
    await remote.ask({ kind: 'stop', turn: (await status(({ state }) => state === 'working')).turn ?? '' })
    await status(({ state }) => state === 'idle')
    await say(model.script(bash('touch asked')))
    const asked = await card('touch asked')
    await remote.ask({ kind: 'stop', turn: (await status(({ state }) => state === 'needs_you')).turn ?? '' })
    expect((await waitForEnd(phone, asked.id)).receipt).toMatchObject({ state: 'withdrawn' })
    await status(({ state }) => state === 'idle')
    await say(model.script(bash('touch asked again')))
    await sendAnswer(phone, await card('asked again'), { kind: 'deny', stop: true })
    await status(({ state }) => state === 'idle')

    expect(await say(model.script(bash('touch after'), 'Went on.'))).toBe('taken')
    expect((await card('Went on.')).body.subject).toMatchObject({ running: [] })
    expect(['second', 'third', 'asked', 'after'].filter((name) => existsSync(file(name)))).toEqual(['after'])
  })

  test('Stop ends subagents and their commands, during the turn or after it, and their end begins no turn', async () => {
    const { model, phone, remote, say, status, file, waitForFile, card } = await openSession(services, {
      settings: { permissions: { allow: ['Bash'], ask: ['Bash(touch asked)'] } },
    })
    const helper = (name: string) =>
      subagent(model.script(bash(`echo $$ > ${name}; touch began-${name}; exec sleep 100`), bash('touch went-on')))
    async function stopUnder(...names: string[]): Promise<void> {
      for (const name of names) await waitForFile(`began-${name}`)
      await remote.ask({ kind: 'stop', turn: (await status(({ can }) => can.includes('stop'))).turn ?? '' })
      const commands = names.map((name) => `/proc/${readFileSync(file(name), 'utf8').trim()}`)
      await until('the commands to be dead', () => !commands.some(existsSync), 10_000)
      await status(({ state }) => state === 'idle')
    }
    await say(model.script(helper('one'), waitFor('never'), bash('touch went-on')))
    await waitForFile('began-never')
    await stopUnder('one')
    const asking = subagent(model.script(bash('touch asked')))
    await say(model.script([helper('two'), helper('three'), asking], 'Started.', bash('touch went-on')))
    await card('Started.')
    const asked = await card('touch asked')
    await stopUnder('two', 'three')
    expect((await waitForEnd(phone, asked.id)).receipt).toMatchObject({ state: 'withdrawn' })

    await say(model.script('Next task.'))
    await card('Next task.')
    expect(existsSync(file('went-on'))).toBe(false)
    expect((await cards(phone)).filter(({ preview }) => preview.kind === 'finished')).toHaveLength(1)
  })

  test('a turn waits for no link that hangs, and junk on its socket harms no session', async () => {
    const { sandbox, model, say, card, file, waitForFile } = await openSession(services, { settings: allowsBash })
    const socket = `${sandbox.nodbellHome}/links/${hostname()}/socket`
    for (const path of ['poll', 'report']) {
      const junk = ['-s', '-w', '%{http_code}', '--unix-socket', socket, '-d', '{"pid":[]}', `http://link/mod/${path}`]
      expect((await sandbox.run('curl', junk)).stdout).toBe('400')
    }
    await say(model.script(waitFor('go'), bash('pwd'), waitFor('end'), 'Done.'))
    await waitForFile('began-go')
    const link = linkOf(sandbox) as number
    process.kill(link, 'SIGSTOP')
    writeFileSync(file('go'), '')
    await until('the later calls', () => existsSync(file('began-end')), 4000)
    process.kill(link, 'SIGCONT')
    writeFileSync(file('end'), '')
    await card('Done.')
  })

  test('after Esc the status says that a message is only a note, until someone submits at the terminal', async () => {
    const { model, claude, remote, say, status, waitForFile } = await openSession(services, { settings: allowsBash })
    await claude.submit(model.script(waitFor('never')))
    await waitForFile('began-never')
    const dropped = say('Queued before the Esc')
    await status(({ messages }) => messages.at(-1)?.state === 'queued')
    await claude.press('Escape')
    expect(await dropped).toBe('agent_refused')

    const { can } = await status(({ state, saysAs }) => state === 'idle' && saysAs === 'note')
    expect(can).toContain('say')
    expect(await remote.refusalOf({ kind: 'command', name: 'clear' })).toBe('unsupported')
    expect(await say(model.script('Heard the note.'))).toBe('taken')
    await claude.waitFor('Heard the note.')
    expect(model.told()).toMatch(NOT_THE_USER)
    expect(await status(({ state }) => state === 'idle')).toMatchObject({ saysAs: 'note' })

    await claude.submit('Back at the desk')
    await status(({ saysAs }) => saysAs === 'user')
    expect(model.told()).not.toContain('Queued before the Esc')
  })

  test('it takes commands, and goes on after /clear, /resume and the death of the link', async () => {
    const { sandbox, model, claude, phone, remote, say, status, card } = await openSession(services)
    await say(model.script('Something to compact.'))
    await card('Something to compact.')
    await remote.ask({ kind: 'command', name: 'compact' })
    await claude.waitFor(/Compacted/i)
    await remote.ask({ kind: 'command', name: 'plan' })
    await claude.waitFor('plan mode on')
    const session = JSON.parse(readFileSync(`${sandbox.claudeConfig}/sessions/${claude.pid}.json`, 'utf8')).sessionId

    await remote.ask({ kind: 'command', name: 'clear' })
    const { next, can } = await waitForStatus(phone, ({ next }) => next)
    expect(can).not.toContain('say')
    const cleared = readerOf(
      phone,
      await status(({ conversation, saysAs }) => conversation === next && saysAs === 'user'),
    )
    await cleared.ask({ kind: 'say', text: model.script('After the clear.') })
    await card('After the clear.')

    await claude.submit(`/resume ${session}`)
    await status(({ conversation, saysAs }) => conversation === remote.status.conversation && saysAs === 'user')
    // Nothing happens in the session, so only the mod can start another.
    const killed = linkOf(sandbox) as number
    process.kill(killed, 'SIGKILL')
    await until('another link', () => ![killed, undefined].includes(linkOf(sandbox)))
    expect(await say(model.script('After the restart.'))).toBe('taken')
    await card('After the restart.')
    expect(model.told()).not.toMatch(NOT_THE_USER)
  })

  test('a watcher gets the text as it is written, and the model, mode, context and cost', async () => {
    const { model, remote, say } = await openSession(services)
    const feed = await remote.watch()
    const streamed = (text: string) =>
      until(`"${text}"`, () => feed.pieces().some(({ streaming }) => streaming === text))
    async function* slowly() {
      yield 'One, '
      await streamed('One, ')
      yield 'two, '
      await streamed('One, two, ')
      yield 'three.'
    }
    await say(model.script(slowly))
    await feed.waitFor((entry) => entry.kind === 'text' && entry.text === 'One, two, three.')
    await remote.ask({ kind: 'command', name: 'plan' })

    const latest = (part: 'usage' | 'streaming') => feed.pieces().findLast((piece) => piece[part] !== undefined)?.[part]
    await expect.poll(() => latest('streaming')).toBe('')
    await expect
      .poll(() => latest('usage'))
      .toEqual({
        model: expect.stringMatching(/^claude-/),
        mode: 'plan',
        contextTokens: expect.any(Number),
        contextWindow: expect.any(Number),
        costUsd: expect.any(Number),
      })
  })
})

describe.skipIf(missing('tmux'))('without the mod', () => {
  test.each(['default', 'auto'] as const)(
    'in the mode %s, a message arrives as a note, and is called taken only once it has',
    async (permissionMode) => {
      const { model, remote, say, status } = await openSession(services, { mod: false, permissionMode })
      expect(remote.status).toMatchObject({ saysAs: 'note', can: expect.not.arrayContaining(['clear']) })
      let think = (_: string) => {}
      expect(await say(model.script(() => new Promise((resolve) => (think = resolve))))).toBe('taken')
      await model.waitUntilTold('Do task 1.')

      const whileWorking = say('  While you work\r\nand <b>more</b>\t')
      const { can } = await status(({ messages }) => messages.at(-1)?.state === 'queued')
      expect(can).not.toContain('stop')
      think('Thought.')
      expect(await whileWorking).toBe('taken')
      await model.waitUntilTold('While you work')
    },
  )

  test('where permissions are bypassed, a note that the terminal turns down is refused, and no more are offered', async () => {
    const { claude, model, sandbox, say, status } = await openSession(services, {
      mod: false,
      permissionMode: 'bypassPermissions',
      settings: { skipDangerousModePermissionPrompt: true },
      // Or the CLI refuses that mode to root.
      env: { IS_SANDBOX: '1' },
    })
    // No hook has told the mode yet.
    const held = say('Held for review')
    await claude.answer('Enter')
    expect(await held).toBe('agent_refused')
    await claude.submit('Hello')
    await status(({ can }) => !can.includes('say'))

    const file = `${sandbox.claudeConfig}/settings.json`
    writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), crossSessionInbound: 'accept' }))
    await claude.submit('Hello again')
    await status(({ can }) => can.includes('say'))
    expect(model.told()).not.toContain('Held for review')
  })

  test("a subscription's limit rings with the time at which it resets, and a message continues the work", async () => {
    const env = { CLAUDE_CODE_MAX_RETRIES: '0' }
    const { model, phone, say, status, card } = await openSession(services, { mod: false, subscription: true, env })
    const reset = Math.floor((Date.now() + HOUR) / SECOND)
    const headers = {
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-representative-claim': 'five_hour',
      'anthropic-ratelimit-unified-reset': String(reset),
    }
    await say(model.script({ status: 429, headers }))
    const failure = { reason: 'rate_limit', resetsAt: reset * SECOND }
    const { body, preview } = await waitForCard(phone, ({ preview }) => preview.kind === 'failed')
    expect([body.subject, preview.urgency]).toMatchObject([failure, 'normal'])
    expect(await status((found) => found.failure)).toMatchObject({ failure, can: expect.arrayContaining(['say']) })

    expect(await say(model.script('Went on.'))).toBe('taken')
    await card('Went on.')
  })
})
