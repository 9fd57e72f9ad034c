// The real agent, and what a phone is told of it: its true state, and one ring for each thing.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { openDesk, useServices } from '../hook/desk.ts'
import { claudeIn } from '../rigs/claude.ts'
import { cards, linkOf, statuses, waitForCard, waitForEnd, waitForStatus } from '../rigs/machine.ts'
import { bash, startModel, subagent, tool } from '../rigs/model.ts'
import { missing } from '../rigs/programs.ts'

const services = useServices()
const never = () => new Promise(() => {})

async function setUp(mod, settings = {}) {
  const desk = await openDesk(services, { thin: false })
  const { sandbox, phone } = desk
  writeFileSync(join(sandbox.nodbellHome, 'config.json'), JSON.stringify({ typing: '0s', mod }))
  await sandbox.nodbell(['install'])
  mkdirSync(join(sandbox.project, '.claude'))
  writeFileSync(join(sandbox.project, '.claude/settings.local.json'), JSON.stringify(settings))
  const [model, subscription] = [await startModel(), await desk.subscribe()]
  onTestFinished(model.stop)
  return {
    ...desk,
    model,
    claude: claudeIn(sandbox, model),
    is: (state) => waitForStatus(phone, (status) => status.state === state),
    card: (kind) => waitForCard(phone, ({ preview }) => preview.kind === kind),
    /** What has rung, once this last card has. */
    async ringsUpTo(last) {
      const ids = () => subscription.messages.map(({ text }) => JSON.parse(text).notification.data.id)
      await expect.poll(ids).toContain(last.id)
      const [rung, all] = [ids(), await cards(phone)]
      return rung.map((id) => all.find((card) => card.id === id).preview.kind)
    },
  }
}

const hook = (event, command) => ({ [event]: [{ hooks: [{ type: 'command', command }] }] })

describe.skipIf(missing('tmux')).each(['on', 'off'])('with the mod %s', (mod) => {
  test('a conversation has its true state and title through Esc, a prompt, /rename, /clear and a kill', async () => {
    const desk = await setUp(mod)
    const claude = await desk.claude.open()
    await desk.is('idle')
    await claude.submit(desk.model.script(never))
    expect(await desk.is('working')).toMatchObject({ title: 'Do task 1.', isOnline: true })
    await claude.press('Escape')
    await desk.is('idle')

    // Esc has put the prompt back in the box.
    await claude.press('C-u')
    await claude.submit(desk.model.script(bash('touch made.txt'), never))
    await desk.is('needs_you')
    const request = await desk.card('command')
    await desk.ringsUpTo(request)
    await claude.answer('Enter')
    await desk.is('working')
    expect((await waitForEnd(desk.phone, request.id)).receipt).toMatchObject({ state: 'withdrawn', reason: 'terminal' })
    await claude.press('Escape')
    await desk.is('idle')

    await claude.submit('/rename Checkout')
    await waitForStatus(desk.phone, ({ title }) => title === 'Checkout')
    await claude.submit('/clear')
    const ended = await waitForStatus(desk.phone, ({ state, next }) => state === 'ended' && next)
    await claude.submit(desk.model.script(never))
    expect((await desk.is('working')).conversation).toBe(ended.next)
    process.kill(claude.pid, 'SIGKILL')
    await desk.is('lost')
    expect(await desk.ringsUpTo(await desk.card('lost'))).toEqual(['command', 'lost'])
  })

  test('work that goes on through a hook, a monitor, a subagent and runs of its own rings only when it is over', async () => {
    const goOn = 'test -e turns && test "$(cat turns)" = ... || { printf . >>turns; echo Go on >&2; exit 2; }'
    const wait = (file) => `until [ -e ${file} ]; do sleep 0.1; done`
    const decision = { hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: { behavior: 'allow' } } }
    // A request that another hook allows at once may never get a card, so this one waits for the subagent's.
    const allow = `if grep -q quick.txt; then ${wait('seen')}; fi; echo '${JSON.stringify(decision)}'`
    const desk = await setUp(mod, { hooks: { ...hook('Stop', goOn), ...hook('PermissionRequest', allow) } })
    const { model, sandbox, phone } = desk
    const claude = await desk.claude.open()
    const monitor = `for line in 1 2 3; do sleep 0.4; echo $line; done; touch printed; ${wait('release')}`
    await claude.submit(
      model.script(
        bash('cd .. && claude -p One && claude -p Two'),
        'First stop.',
        'Second stop.',
        'Third stop.',
        tool('Monitor', { command: monitor, description: 'Count', timeout_ms: 60_000 }),
        subagent(model.script(bash('touch quick.txt'), bash(wait('release'))), { description: 'Check the docs' }),
        'Shall I also update the changelog?',
      ),
    )
    await waitForCard(phone, ({ preview }) => preview.kind === 'said' && preview.text.startsWith('Shall I'))
    const quick = await waitForCard(phone, ({ preview }) => preview.text === 'touch quick.txt')
    expect(quick.preview.context.subagent).toBe('Check the docs')
    writeFileSync(join(sandbox.project, 'seen'), '')
    expect((await waitForEnd(phone, quick.id)).record.state).toBe('withdrawn')
    await expect.poll(() => existsSync(join(sandbox.project, 'printed'))).toBe(true)
    expect((await cards(phone)).filter(({ preview }) => preview.kind === 'finished')).toEqual([])
    writeFileSync(join(sandbox.project, 'release'), '')
    const rings = await desk.ringsUpTo(await desk.card('finished'))
    // On a busy computer the other hook may take longer than a request's ring is held. There, the agent may also
    // pause for long between its turns for the monitor's end and the subagent's.
    expect(rings.filter((kind) => kind !== 'command').join()).toMatch(/^finished(,finished)?$/)
    await desk.is('idle')
    expect(await statuses(phone)).toHaveLength(1)
  })
})

describe.skipIf(missing('tmux'))('the real agent', () => {
  test('whose terminal is closed in the middle of a turn is lost, and rings once', async () => {
    const desk = await setUp('off')
    const claude = await desk.claude.open()
    await claude.submit(desk.model.script(never))
    await desk.is('working')
    await claude.stop()
    await desk.is('lost')
    expect(await desk.ringsUpTo(await desk.card('lost'))).toEqual(['lost'])
  })

  test('under -p works through a request, and has rung by the time that its container could end', async () => {
    const desk = await setUp('on')
    const afterRequest = async () => {
      await desk.card('command')
      expect(await statuses(desk.phone)).toMatchObject([{ state: 'working' }])
      return 'Printed.'
    }
    expect((await desk.claude.print(desk.model.script(bash('touch made.txt'), afterRequest))).code).toBe(0)
    process.kill(linkOf(desk.sandbox), 'SIGKILL')
    expect((await cards(desk.phone)).at(-1).preview).toMatchObject({ kind: 'finished', text: 'Printed.' })
    expect(await statuses(desk.phone)).toMatchObject([{ state: 'ended' }])
  })

  test('in an editor rings after each turn, and exits as soon as its input is closed', async () => {
    const desk = await setUp('on')
    const editor = desk.claude.startPrint(undefined, {
      args: ['--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'],
    })
    editor.write(
      `${JSON.stringify({ type: 'user', message: { role: 'user', content: desk.model.script('Edited.') } })}\n`,
    )
    await desk.card('finished')
    editor.stdin.end()
    expect((await editor.exited).code).toBe(0)
    await desk.is('ended')
  })
})
