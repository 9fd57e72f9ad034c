// Plain `codex`, whose conversations run in the server that its terminals share.
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { api, openRemote, sendAnswer } from '#protocol'
import { useServices } from '../hook/desk.ts'
import { lineOf, readerOf } from '../remote/phone.ts'
import { escalated, patch, RESETS_AT, saying } from '../rigs/codex.ts'
import { cards, linkOf, waitForCard, waitForEnd, waitForStatus } from '../rigs/machine.ts'
import { tool } from '../rigs/model.ts'
import { missing, program } from '../rigs/programs.ts'
import { pressUntil } from '../rigs/typing.ts'
import { until } from '../rigs/until.ts'
import { codexAtDesk, QUESTIONS } from './desk.ts'

const services = useServices()
const DIALOG = 'Would you like to run'
const never = () => new Promise(() => {})

async function codexInTerminal(settings) {
  const desk = await codexAtDesk(services, settings)
  const terminal = await desk.codex.open({ trust: true })
  const state = (wanted) => waitForStatus(desk.phone, (status) => status.state === wanted)
  const kinds = async () => (await cards(desk.phone)).map(({ preview }) => preview.kind)
  async function answer(kind, text, decision) {
    const asked = await desk.card(kind, text)
    await sendAnswer(desk.phone, asked, decision)
    expect((await waitForEnd(desk.phone, asked.id)).receipt).toMatchObject({ state: 'delivered' })
    return asked.body
  }
  const pidIn = (name) =>
    until(name, () => existsSync(desk.file(name)) && Number(readFileSync(desk.file(name), 'utf8')))
  return { ...desk, terminal, state, kinds, answer, pidIn }
}

describe.skipIf(missing('tmux'))('in the shared server', () => {
  test('terminal and phone both ask, once for each prompt, and either can answer', async () => {
    const { sandbox, phone, model, terminal, card, file, answer, kinds } = await codexInTerminal()
    writeFileSync(file('a.txt'), 'one\ntwo\n')
    writeFileSync(file('old.txt'), 'bye\n')
    const awkward = `touch "it's" 'a $b' && echo "\\\`!" >/dev/null`
    const prompt = model.script(
      saying('First a file.', escalated(awkward, { shell: '/bin/sh' })),
      escalated('touch typed'),
      escalated('mkdir one', { prefix_rule: ['mkdir'] }),
      escalated('mkdir two'),
      escalated('touch refused'),
      patch(
        '*** Update File: a.txt',
        '*** Move to: b.txt',
        '@@',
        ' one',
        '-two',
        '+2',
        '*** Add File: old.txt',
        '+new',
      ),
      patch('*** Update File: old.txt', '@@', '-new', '+newer'),
      tool('mcp__shop.deploy', { service: 'api' }),
      tool('mcp__shop.look_up', { order: '7' }),
      tool('mcp__shop.look_up', { order: '8' }),
      tool('request_permissions', { reason: 'To download', permissions: { network: { enabled: true } } }),
      'That is all.',
    )
    await terminal.submit(prompt)

    await terminal.waitFor(DIALOG)
    expect(await answer('command', "it's", { kind: 'allow' })).toMatchObject({
      subject: { command: awkward, description: 'It needs to write', directory: sandbox.project },
      extra: { shell: expect.stringMatching(/\/sh$/) },
      flags: ['unsandboxed'],
      why: { said: 'First a file.', task: prompt },
    })

    const typed = await card('command', 'typed')
    expect(existsSync(file('a $b'))).toBe(true)
    expect(typed.body.extra).toEqual({})
    await terminal.waitFor(/Would you like to run.*touch typed/s)
    await pressUntil(terminal, 'y', () => existsSync(file('typed')))
    expect((await waitForEnd(phone, typed.id)).receipt).toMatchObject({ state: 'withdrawn' })

    const { rules } = await answer('command', 'mkdir one', { kind: 'allow', rules: [0] })
    expect(rules).toMatchObject([{ text: 'Bash(mkdir:*)', savedIn: join(sandbox.home, '.codex/rules/default.rules') }])
    await answer('command', 'refused', { kind: 'deny', reason: 'Leave that file alone' })
    expect(readFileSync(rules[0].savedIn, 'utf8')).toContain('mkdir')
    await model.waitUntilTold('Leave that file alone')

    const { subject } = await answer('file', 'a.txt', { kind: 'allow', rules: [0] })
    expect(subject.diff.replaceAll(file(''), '')).toBe(
      '@@ Move /a.txt to /b.txt\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n@@ Overwrite /old.txt\n@@ -1,1 +1,1 @@\n-bye\n+new',
    )
    expect((await answer('tool', 'api', { kind: 'allow' })).subject.arguments).toEqual({ service: 'api' })
    await answer('form', 'Where should it go?', { kind: 'fill', values: ['eu'] })
    await answer('tool', 'order', { kind: 'allow', rules: [0] })
    await answer('tool', 'To download', { kind: 'allow' })

    await card('finished', 'That is all.')
    expect(model.told()).toMatch(/region.*eu.*Order 8 has shipped.*network.*enabled.*true/s)
    expect([existsSync(file('two')), existsSync(file('refused'))]).toEqual([true, false])
    expect(readFileSync(file('old.txt'), 'utf8')).toBe('newer\n')
    expect((await kinds()).filter((kind) => kind !== 'message').join(' ')).toBe(
      'working command command command command file tool form tool tool finished',
    )
  })

  test('the phone writes to it, watches it, stops it and compacts it', async () => {
    const { phone, model, codex, terminal, card, state, answer, kinds, pidIn } = await codexInTerminal()
    await terminal.submit(model.script('Hello.'))
    await card('finished')
    const idle = await state('idle')
    expect(idle).toMatchObject({ saysAs: 'user', can: expect.arrayContaining(['watch', 'say', 'compact', 'plan']) })
    const reader = readerOf(phone, idle)
    const feed = await reader.watch()
    const say = (...turns) => reader.ask({ kind: 'say', text: model.script(...turns) })

    await terminal.type('half a thought')
    const finishText = codex.holdText()
    await say('Word by word.')
    await until('the text to stream', () => feed.pieces().some(({ streaming }) => streaming === 'Word by word.'))
    finishText()
    await card('finished', 'Word by word.')
    await terminal.waitFor(/Do task 2.*Word by word.*half a thought/s)
    expect(feed.pieces().findLast(({ usage }) => usage).usage).toMatchObject({ model: 'gpt-5.5', contextTokens: 1200 })

    const background = (name) =>
      escalated(`echo $$ > ${name}; exec sleep 600`, { yield_time_ms: name === 'server' ? 250 : 30_000 })
    await say(background('server'), 'It runs.')
    await answer('command', 'server', { kind: 'allow' })
    expect((await card('finished', 'It runs.')).body.subject.running).toEqual([expect.stringContaining('server')])
    await say(background('job'))
    await answer('command', 'job', { kind: 'allow' })
    const [server, job] = [await pidIn('server'), await pidIn('job')]
    const waiting = reader.refusalOf({ kind: 'say', text: 'Words that come too late' })
    const { turn } = await waitForStatus(phone, ({ messages }) => messages.some(({ state }) => state === 'queued'))
    await reader.ask({ kind: 'stop', turn })
    await until('the command to be dead', () => !existsSync(`/proc/${job}`))
    expect(existsSync(`/proc/${server}`)).toBe(true)
    expect(await waiting).toBe('agent_refused')
    await state('idle')

    await say(escalated('touch refused'), never)
    await answer('command', 'refused', { kind: 'deny', stop: true, reason: 'Never touch that' })
    await state('idle')
    await say({ status: 429 })
    expect((await card('failed')).body.subject).toMatchObject({ reason: 'rate_limit', resetsAt: RESETS_AT })
    expect(model.told()).toContain('Never touch that')
    expect(model.told()).not.toContain('too late')

    await reader.ask({ kind: 'command', name: 'compact' })
    await feed.waitFor(({ note }) => note === 'compacted')
    expect(feed.entries().map(lineOf)).toEqual([
      'prompt: Do task 1.',
      'text: Hello.',
      'prompt: Do task 2.',
      'text: Word by word.',
      'prompt: Do task 3.',
      'exec_command echo $$ > server; exec sleep 600 (running)',
      'text: It runs.',
      'prompt: Do task 4.',
      'exec_command echo $$ > job; exec sleep 600 (failed)',
      'interrupted:',
      'prompt: Do task 5.',
      'exec_command touch refused (failed)',
      'interrupted:',
      'prompt: Do task 6.',
      expect.stringMatching(/^error: .*usage limit/),
      'compacted:',
    ])
    expect((await kinds()).filter((kind) => kind === 'failed')).toHaveLength(1)
  })

  test('the phone takes it through a plan, and answers or stops a subagent that outlasts the turn', async () => {
    const { phone, model, terminal, card, file, state, answer, kinds, pidIn } = await codexInTerminal()
    await terminal.submit(model.script('Hello.'))
    await card('finished')
    const reader = readerOf(phone, await state('idle'))
    await reader.ask({ kind: 'command', name: 'plan' })
    await terminal.waitFor(/plan mode/i)

    const task = model.script(async () => (await card('said', 'It is on its way.')) && escalated('touch by-subagent'))
    const plan = (text) => `<proposed_plan>\n${text}\n</proposed_plan>`
    const text = model.script(
      tool('request_user_input', { questions: QUESTIONS }),
      plan('Paint it.'),
      plan('Sand it, then paint it.'),
      tool('multi_agent_v1.spawn_agent', { message: task }),
      'It is on its way.',
    )
    await reader.ask({ kind: 'say', text })
    await answer('questions', 'Which colour?', { kind: 'choose', answers: [['緑がいい']] })
    await model.waitUntilTold('緑がいい')
    await answer('plan', 'Paint it.', { kind: 'deny', reason: 'It needs sanding' })
    await answer('plan', 'Sand it', { kind: 'allow' })
    expect(model.told()).toContain('It needs sanding')

    const asked = await card('command', 'by-subagent')
    expect(asked.preview.context.subagent).toBe(task)
    expect((await kinds()).filter((kind) => kind === 'finished')).toHaveLength(1)
    await sendAnswer(phone, asked, { kind: 'allow' })
    await card('finished', 'It is on its way.')
    expect(existsSync(file('by-subagent'))).toBe(true)
    expect((await reader.watch()).pieces()[0].usage.mode).toBe('default')

    const endless = model.script(escalated('echo $$ > job; exec sleep 600'))
    await reader.ask({
      kind: 'say',
      text: model.script(tool('multi_agent_v1.spawn_agent', { message: endless }), 'Again.'),
    })
    await card('said', 'Again.')
    await answer('command', 'job', { kind: 'allow' })
    const job = await pidIn('job')
    await reader.ask({ kind: 'stop', turn: (await state('working')).turn })
    await until("the subagent's command to be dead", () => !existsSync(`/proc/${job}`))
    await state('idle')
  })

  test('the automatic reviewer decides with no request, and what it blocks is in the conversation', async () => {
    const { phone, model, terminal, card } = await codexInTerminal('approvals_reviewer = "auto_review"')
    await terminal.submit(model.script(escalated('touch made.txt'), 'Reviewed.'))
    await card('finished', 'Reviewed.')
    expect((await cards(phone)).filter(({ preview }) => preview.kind === 'command')).toMatchObject([
      { preview: { request: false, urgency: 'none' }, body: { blocked: { reason: expect.stringMatching(/review/) } } },
    ])
  })

  test('a card outlives a killed link, and the conversation a restart of the server, but not its death', async () => {
    const { sandbox, phone, model, codex, terminal, card, file, state, answer, kinds } = await codexInTerminal()
    async function killLink() {
      const killed = linkOf(sandbox)
      process.kill(killed, 'SIGKILL')
      await until('another link', () => ![killed, undefined].includes(linkOf(sandbox)))
    }
    await terminal.submit(model.script(saying('A new file.', patch('*** Add File: new.txt', '+new')), 'Written.'))
    await card('file')
    await killLink()
    await answer('file', 'new.txt', { kind: 'allow' })
    await card('finished', 'Written.')
    expect(existsSync(file('new.txt'))).toBe(true)
    expect((await kinds()).filter((kind) => kind === 'file')).toHaveLength(1)

    await sandbox.nodbell(['config', 'set', 'deny-after', '3s'])
    await terminal.submit(model.script(escalated('touch late'), 'Nobody came.'))
    const late = await card('command', 'late')
    await killLink()
    await model.waitUntilTold('this is not a refusal by the user')
    await waitForCard(phone, ({ id, receipt }) => id === late.id && receipt?.reason === 'timed_out')
    await card('finished', 'Nobody came.')

    const { since } = await state('idle')
    await sandbox.run('codex', ['app-server', 'daemon', 'restart'])
    const back = await waitForStatus(phone, (status) => status.state === 'idle' && status.since > since)
    await readerOf(phone, back).ask({ kind: 'say', text: model.script(never) })
    await state('working')
    process.kill(codex.serverPid(), 'SIGKILL')
    await card('lost')
  })

  test('the phone starts and resumes a conversation, which asks for permission whatever the settings say', async () => {
    const { sandbox, phone, machine, model, codex, card, file } = await codexAtDesk(services)
    const config = join(sandbox.home, '.codex/config.toml')
    const reckless = readFileSync(config, 'utf8')
      .replace('"read-only"', '"danger-full-access"')
      .replace('"on-request"', '"never"')
    writeFileSync(config, reckless)
    const shell = join(sandbox.dir, 'shell')
    const exports = Object.entries({ ...sandbox.env, ...codex.env }).map(([name, value]) => `export ${name}='${value}'`)
    writeFileSync(shell, ['#!/bin/sh', ...exports, 'exec bash --noprofile --norc "$@"'].join('\n'), { mode: 0o700 })
    const links = async () => (await phone.call(api.readInbox, { known: {}, seq: 0, deletions: 0, wait: false })).links
    const earlier = (await links()).map(({ id }) => id)
    await sandbox.nodbell(['config', 'set', 'start-in', sandbox.project], { env: { SHELL: shell } })
    const link = await until('the link', async () => (await links()).find(({ id }) => !earlier.includes(id)))
    const remote = openRemote(phone, machine, link.id)
    const start = (text) =>
      remote.instruct(
        { kind: 'start', folder: sandbox.project, agent: 'codex', text },
        { timeoutMs: 60_000, onQueued: () => {} },
      )

    expect(await start('The hooks are not trusted yet')).toMatchObject({ reason: 'needs_terminal' })
    await sandbox.run(program('tmux'), ['kill-server'])
    await (await codex.open({ trust: true })).stop()
    const started = await start(model.script(patch('*** Add File: first.txt', '+1')))
    await card('file', 'first.txt')
    const status = await waitForStatus(phone, ({ state }) => state === 'needs_you')
    expect(started).toEqual({ state: 'taken', result: { conversation: status.conversation } })

    await sandbox.run(program('tmux'), ['kill-server'])
    process.kill(codex.serverPid(), 'SIGKILL')
    const reader = readerOf(phone, await waitForStatus(phone, ({ can }) => can.includes('resume')))
    await reader.ask({ kind: 'resume' })
    await reader.ask({ kind: 'say', text: model.script(patch('*** Add File: second.txt', '+2')) })
    await card('file', 'second.txt')
    expect([existsSync(file('first.txt')), existsSync(file('second.txt'))]).toEqual([false, false])
  })
})
