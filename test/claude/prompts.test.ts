// The real Claude Code's prompts: those that a waiting hook hides, the terminal's own Yes, and plans.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { fits, sendAnswer } from '#protocol'
import { useServices } from '../hook/desk.ts'
import { cards, linkOf, waitForCard, waitForEnd } from '../rigs/machine.ts'
import { bash, subagent, tool } from '../rigs/model.ts'
import { missing } from '../rigs/programs.ts'
import { until } from '../rigs/until.ts'
import { MANAGED, openSession } from './session.ts'

const services = useServices()
const OFFER = 'waiting for an answer on your phone'
const FOCUS_LOST = '\x1b[O'

describe.skipIf(missing('tmux'))('with the mod', () => {
  // Claude Code then often writes a step to its transcript only after the step's dialog has closed.
  test('every card has what the agent said just before it, and Deny and stop ends the turn', async () => {
    const { model, claude, phone, card } = await openSession(services)
    const steps = [undefined, 'One.', 'Two.', undefined, 'Four.', 'Five.']
    const turns = steps.map((said, index) => [said ?? [], bash(`touch file${index}`)].flat())
    await claude.submit(model.script(...turns, 'Went on regardless.'))
    for (const [index, said] of steps.entries()) {
      const asked = await card(`touch file${index}`)
      expect(asked.body.why?.said).toBe(said)
      await sendAnswer(phone, asked, { kind: 'deny', stop: index === steps.length - 1 })
    }
    await claude.waitFor('Interrupted')
  })

  test.each([
    ['on its own', []],
    ["under an organisation's policy", MANAGED],
  ])("a subagent's request stays on the phone through focus reports and the link's death, %s", async (_, args) => {
    const { sandbox, model, claude, phone, card, waitForFile } = await openSession(services, { args })
    await claude.submit(model.script(subagent(model.script(bash('touch inner'), 'Part done.')), 'Started it.'))
    const asked = await card('touch inner')
    await claude.waitFor(`${OFFER}: touch inner`)
    await claude.walkAway()
    await claude.type(FOCUS_LOST)

    const killed = linkOf(sandbox) as number
    process.kill(killed, 'SIGKILL')
    await until('another link', () => ![killed, undefined].includes(linkOf(sandbox)))
    await claude.waitFor(OFFER)
    await sendAnswer(phone, asked, { kind: 'allow' })
    await waitForFile('inner')
    await claude.waitForGone(OFFER)
    const requests = (await cards(phone)).filter(({ preview }) => preview.request || preview.kind === 'attention')
    expect(requests.map(({ id }) => id)).toEqual([asked.id])
    expect((await waitForEnd(phone, asked.id)).receipt).toMatchObject({ state: 'delivered' })
  })

  test('only its dialog hands a request back, and the Yes that follows closes the card while the command runs', async () => {
    const { model, claude, phone, card, file, waitForFile } = await openSession(services)
    const slow = 'touch began; until [ -e go ]; do sleep 0.1; done'
    await claude.submit(model.script(subagent(model.script(bash('touch left'), bash(slow), 'Part done.')), 'Started.'))
    const left = await card('touch left')
    await claude.waitFor(OFFER)
    await claude.answer('Down', 'Enter')
    await claude.waitForGone(OFFER)
    await claude.walkAway()
    await claude.type('typing on')
    await claude.waitFor('typing on')
    await claude.press('C-u')
    await sendAnswer(phone, left, { kind: 'allow' })
    await waitForFile('left')

    const taken = await card('touch began')
    await claude.waitFor(`${OFFER}: touch began`)
    await claude.answer('Enter')
    await claude.waitFor('Do you want to proceed?')
    expect((await waitForEnd(phone, taken.id)).receipt).toMatchObject({ state: 'handed_back' })
    await claude.answer('Enter')
    await waitForFile('began')
    const closed = await waitForCard(phone, ({ id, receipt }) => id === taken.id && receipt?.state === 'withdrawn')
    expect(closed.receipt?.reason).toBe('terminal')
    writeFileSync(file('go'), '')
  })

  test('identical commands that ask one straight after the other each get a card of their own', async () => {
    const { model, phone, say, card, file } = await openSession(services)
    const append = bash('echo ran >> twice')
    await say(model.script([append, append], 'Ran both.'))
    const first = await card('echo ran')
    await sendAnswer(phone, first, { kind: 'allow' })
    const second = await waitForCard(phone, ({ id, preview }) => preview.request && id !== first.id)
    expect(second.body.entry).not.toBe(first.body.entry)
    await sendAnswer(phone, second, { kind: 'allow' })
    await card('Ran both.')
    expect(readFileSync(file('twice'), 'utf8')).toBe('ran\nran\n')
  })

  test('a form can be filled on the phone, or brought up with Esc', async () => {
    const { model, claude, phone, card } = await openSession(services, {
      mcp: true,
      settings: { permissions: { allow: ['mcp__shop'] } },
    })
    await claude.submit(model.script(tool('mcp__shop__deploy'), tool('mcp__shop__deploy'), 'Deployed.'))
    const first = await waitForCard(phone, ({ preview }) => preview.kind === 'form')
    await claude.waitFor(OFFER)
    await sendAnswer(phone, first, { kind: 'deny' })

    const second = await waitForCard(phone, ({ id, preview }) => preview.kind === 'form' && id !== first.id)
    await claude.waitFor(OFFER)
    await claude.answer('Escape')
    expect((await waitForEnd(phone, second.id)).receipt).toMatchObject({ state: 'handed_back' })
    await claude.waitFor('Decline')
    await claude.answer('Escape')
    await card('Deployed.')
  })

  test('a key holds a ring back, and a report of focus does not', async () => {
    const { sandbox, model, claude, say, card, subscribe } = await openSession(services)
    const subscription = await subscribe()
    await sandbox.nodbell(['config', 'set', 'typing', '2m'])
    await claude.walkAway()
    await say(model.script('Nobody is here.'))
    await subscription.nextMessage()

    // Later than the second in which the session started, which counts as typing.
    const started = Date.now()
    await until('two seconds', () => Date.now() - started > 2000)
    await claude.type(FOCUS_LOST)
    await say(model.script('Still nobody.'))
    await subscription.nextMessage()

    await claude.walkAway()
    // Never Left, with which Claude Code moves the session to the background, and writes outside the sandbox.
    await claude.press('PageUp')
    await say(model.script('Somebody types.'))
    await card('Somebody types.')
    await say(model.script('And goes on.'))
    await card('And goes on.')
    expect((await card('Somebody types.')).receipt).toMatchObject({ reason: 'moved_on' })
    expect(subscription.messages).toHaveLength(2)
  })
})

describe.skipIf(missing('tmux'))('with a mod that does not work', () => {
  test('one that hangs is given up on, and requests and messages go on without it', async () => {
    const { model, claude, phone, card, say, status, waitForFile } = await openSession(services, {
      prepare({ sandbox }) {
        const file = join(sandbox.claudeConfig, 'skills/nodbell/hooks/mod.js')
        const hang = 'if (parcels?.some(({ order }) => order.kind === "say")) await new Promise(() => {}); $&'
        writeFileSync(file, readFileSync(file, 'utf8').replace('failures = parcels ?', hang))
      },
    })
    expect(await say('Never taken')).toBe('agent_refused')
    await status(({ saysAs, can }) => saysAs === 'note' && !can.includes('clear'))
    expect(await say(model.script(subagent(model.script(bash('touch inner'), 'Part done.')), 'Started.'))).toBe('taken')
    await sendAnswer(phone, await card('touch inner'), { kind: 'allow' })
    await waitForFile('inner')
    expect(await claude.screen()).not.toContain(OFFER)
  })

  test("where its dialog is forbidden, typing brings a subagent's prompt up", async () => {
    const { model, claude, phone, card, say } = await openSession(services, {
      settings: { permissions: { deny: ['AskUserQuestion'] } },
    })
    await claude.walkAway()
    await say(model.script(subagent(model.script(bash('touch inner'), 'Part done.')), 'Started.'))
    const asked = await card('touch inner')
    await until('the prompt', async () => {
      await claude.type('x')
      return (await cards(phone)).some(({ id, record }) => id === asked.id && record.state === 'handed_back')
    })
    await claude.waitFor('Do you want to proceed?')
  })

  test('one that an organisation refuses changes nothing else', async () => {
    const { model, phone, card, say, status, waitForFile } = await openSession(services, {
      mod: false,
      args: [
        '--managed-settings',
        JSON.stringify({
          pluginConfigs: { 'cc-plugin-sec-default@builtin': { options: { allowManagedModsOnly: true } } },
        }),
      ],
      prepare: ({ sandbox }) => sandbox.nodbell(['config', 'set', 'mod', 'on']),
    })
    await say(model.script(bash('touch made'), 'Made it.'))
    await sendAnswer(phone, await card('touch made'), { kind: 'allow' })
    await waitForFile('made')
    await card('Made it.')
    expect(await status(({ state }) => state === 'idle')).toMatchObject({ saysAs: 'note' })
  })
})

describe.skipIf(missing('tmux'))('a plan', () => {
  test.each([
    { permissionMode: 'auto', settings: {}, offered: ['auto', 'acceptEdits'], shown: 'auto mode on' },
    {
      permissionMode: 'default',
      settings: { permissions: { disableAutoMode: 'disable' } },
      offered: ['acceptEdits'],
      shown: 'accept edits on',
    },
  ] as const)('can be approved into one of $offered', async ({ offered, shown, ...setting }) => {
    const { model, claude, phone, remote, card, say } = await openSession(services, setting)
    await remote.ask({ kind: 'command', name: 'plan' })
    await claude.waitFor('plan mode on')
    const write = () => tool('Write', { file_path: /\/\S+\/plans\/\S+\.md/.exec(model.told())?.[0], content: '# Mine' })
    // Claude Code names the plan's file to the model only after its first tool call.
    await say(model.script(bash('pwd'), write, tool('ExitPlanMode'), 'On my way.'))
    const plan = await waitForCard(phone, ({ preview }) => preview.kind === 'plan')
    expect(plan.body.rules?.map(({ text }) => text)).toEqual(offered)
    expect(fits(plan.body, { kind: 'allow', rules: [0, 1] })).toBe(false)
    await sendAnswer(phone, plan, { kind: 'allow', rules: [0] })
    await card('On my way.')
    await claude.waitFor(shown)
  })
})
