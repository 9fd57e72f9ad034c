import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { type FeedEntry, limits, MiB, randomId } from '#protocol'
import { openDesk, useServices } from '../hook/desk.ts'
import { claudeIn } from '../rigs/claude.ts'
import { cards, linkOf, statuses, waitForCard, waitForStatus } from '../rigs/machine.ts'
import { addMember } from '../rigs/members.ts'
import { startMiddleman } from '../rigs/middleman.ts'
import { bash, startModel, subagent } from '../rigs/model.ts'
import { payload } from '../rigs/payloads.ts'
import { missing } from '../rigs/programs.ts'
import { appendTurns, callRow, promptRow, resultRow, textRow } from '../rigs/transcript.ts'
import { until } from '../rigs/until.ts'
import { lineOf, playConversation, readerOf } from './phone.ts'

const services = useServices()
const says = (line: string) => (entry: FeedEntry) => lineOf(entry) === line

describe.skipIf(missing('tmux'))('with the real CLI', () => {
  test.each(['on', 'off'])('a whole conversation shows as it happens, and after its end (mod %s)', async (mod) => {
    const { sandbox, phone } = await openDesk(services)
    const model = await startModel()
    onTestFinished(model.stop)
    writeFileSync(join(sandbox.claudeConfig, 'settings.json'), JSON.stringify({ permissions: { allow: ['Bash'] } }))
    await sandbox.nodbell(['config', 'set', 'mod', mod])
    await sandbox.nodbell(['install'])
    const claude = await claudeIn(sandbox, model).open()
    const reader = readerOf(
      phone,
      await waitForStatus(phone, ({ can }) => can.includes('watch') && can.includes('say')),
    )
    const feed = await reader.watch()
    const isIdle = () => waitForStatus(phone, ({ state }) => state === 'idle')

    const part = subagent(model.script(bash('echo inner'), 'Part done.'))
    const first = model.script(bash('echo outer'), bash('false'), part, 'First done.')
    await claude.submit(first)
    await feed.waitFor(says('Agent Do one part (done)'))
    await feed.waitFor(says('[Do one part] text: Part done.'))
    await feed.waitFor(says('text: All done.'))
    await isIdle()

    const second = model.script(bash('until [ -e go ]; do sleep 0.1; done'), 'Second done.')
    await reader.ask({ kind: 'say', text: second })
    const running = await feed.waitFor((entry) => /^Bash until .* \(running\)$/.test(lineOf(entry)))
    await claude.submit('And one more thing')
    const stored = () => sandbox.run('grep', ['-r', 'And one more thing', join(sandbox.claudeConfig, 'projects')])
    await until('the agent to queue it', async () => (await stored()).code === 0)
    writeFileSync(join(sandbox.project, 'go'), '')
    await feed.waitFor(says('text: Second done.'))
    await isIdle()

    await claude.submit('/compact')
    await feed.waitFor(says('compacted:'))
    await isIdle()
    const third = model.script(bash('sleep 100'))
    await claude.submit(third)
    await feed.waitFor(says('Bash sleep 100 (running)'))
    await claude.press('Escape')
    await feed.waitFor(says('interrupted:'))
    const fourth = model.script({ status: 400 })
    await claude.submit(fourth)
    await feed.waitFor((entry) => lineOf(entry).startsWith('error'))

    const ofMain = (entries: FeedEntry[]): string[] => entries.filter((entry) => !entry.subagent).map(lineOf)
    expect(ofMain(feed.entries()).filter((line) => line !== 'prompt: /compact')).toEqual([
      `prompt: ${first}`,
      'Bash echo outer (done)',
      'Bash false (failed)',
      'Agent Do one part (done)',
      'text: First done.',
      'text: All done.',
      `prompt: ${second}`,
      lineOf(running).replace('running', 'done'),
      'prompt: And one more thing',
      'text: Second done.',
      'compacted:',
      `prompt: ${third}`,
      'Bash sleep 100 (failed)',
      'interrupted:',
      `prompt: ${fourth}`,
      'error: API Error: 400 The script says to fail',
    ])
    expect(running.id).toMatch(/^toolu_/)
    expect(feed.pieces().findLast(({ usage }) => usage)?.usage).toMatchObject({ model: /claude/, mode: 'default' })

    await claude.stop()
    await waitForStatus(phone, ({ state }) => state === 'ended')
    const later = await reader.watch()
    expect(ofMain(later.entries()).slice(0, 17)).toEqual(ofMain(feed.entries()).slice(0, 17))
    const inner = await later.waitFor(says('[Do one part] Bash echo inner (done)'))
    expect(await reader.ask({ kind: 'detail', entry: inner.id })).toEqual({ input: 'echo inner', result: 'inner' })
  })
})

test('a long transcript pages back to its start, with every entry once and every call settled', async () => {
  const played = await playConversation(await openDesk(services))
  const turns = appendTurns(played.transcript, 2 * MiB)
  let [{ entries, before }] = (await played.watch()).pieces() as [{ entries: FeedEntry[]; before?: string }]
  expect(entries.length).toBeLessThan(50)
  while (before !== undefined) {
    const page = await played.ask({ kind: 'page', before })
    ;[entries, before] = [[...page.entries, ...entries], page.before]
  }
  expect(entries.map(lineOf)).toEqual(
    Array.from({ length: turns }, (_, n) => [`prompt: Task ${n}`, 'Bash make (done)', `text: Done ${n}`]).flat(),
  )
  expect((await played.ask({ kind: 'detail', entry: 'call-0' })).result).toMatch(/^a line of output\n/)
  expect(await played.refusalOf({ kind: 'detail', entry: 'call-none' })).toBe('not_found')
  expect(await played.ask({ kind: 'page', before: '../../etc/passwd' })).toEqual({ entries: [] })
})

test("a command that fails shows the agent's error", async () => {
  const played = await playConversation(await openDesk(services))
  const row = (content: string) => `${JSON.stringify({ type: 'system', subtype: 'local_command', content })}\n`
  const outputs = [
    '<local-command-stdout>Fine</local-command-stdout>',
    '<local-command-stderr>Error during compaction</local-command-stderr>',
  ]
  writeFileSync(played.transcript, outputs.map(row).join(''))
  expect((await played.watch()).entries().map(lineOf)).toEqual(['error: Error during compaction'])
})

test('huge lines, long texts and junk are cut or skipped, and the feed goes on', async () => {
  const played = await playConversation(await openDesk(services))
  const long = '語"\n'.repeat(10_000)
  writeFileSync(played.transcript, `${textRow(long).repeat(45)}not JSON\nnull\n${callRow('big', 'cat log')}`)
  const feed = await played.watch()
  appendFileSync(played.transcript, resultRow('big', 'x"'.repeat(10 * MiB), true) + textRow('After it'))
  await feed.waitFor(says('text: After it'))
  expect(feed.entries().map(lineOf).at(-2)).toBe('Bash cat log (failed)')
  const [text] = feed.entries()
  expect(text).toMatchObject({ cut: true })
  expect(await played.ask({ kind: 'detail', entry: text?.id ?? '' })).toEqual({ input: long })
  expect(await played.ask({ kind: 'detail', entry: 'big' })).toMatchObject({ cut: true, result: /^x"x".*…$/ })
  expect(feed.pieces().map(({ seq }) => seq)).toEqual(feed.pieces().map((_, index) => index))
})

test('a device that falls far behind starts again from the newest page', async () => {
  const played = await playConversation(await openDesk(services))
  const feed = await played.watch()
  appendFileSync(played.transcript, promptRow('Again').repeat(20_000) + textRow('Last'))
  await feed.waitFor(says('text: Last'))
  expect(feed.entries().length).toBeLessThan(50)
})

test('a FIFO in place of a transcript reads as an empty one', async () => {
  const desk = await openDesk(services)
  const played = await playConversation(desk)
  await desk.sandbox.run('mkfifo', [played.transcript])
  expect((await played.watch()).entries()).toEqual([])
})

test('a link takes a limited number of watchers, and a renewal is no new one', async () => {
  const played = await playConversation(await openDesk(services))
  const watches = []
  for (let count = 0; count < limits.watchersPerLink; count++) watches.push(await played.ask({ kind: 'watch' }))
  expect(await played.refusalOf({ kind: 'watch' })).toBe('too_many')
  expect(await played.refusalOf({ kind: 'watch', watch: randomId() })).toBe('too_many')
  const [{ watch }] = watches as [{ watch: string }]
  expect(await played.ask({ kind: 'watch', watch })).toEqual({ watch })
  await played.ask({ kind: 'unwatch', watch })
  expect(await played.refusalOf({ kind: 'watch' })).toBe('taken')
})

test('once nobody watches, the link reads no transcript and sends no feed, and the relay never sees its words', async () => {
  const middleman = await startMiddleman(services.relay.origin)
  onTestFinished(middleman.stop)
  const desk = await openDesk(services, { origin: middleman.origin })
  const played = await playConversation(desk)
  const reports = (): number => middleman.traffic.flatMap(({ sent }) => sent.match(/"type":"report"/g) ?? []).length
  const bytesRead = (): number =>
    Number(/rchar: (\d+)/.exec(readFileSync(`/proc/${linkOf(desk.sandbox)}/io`, 'utf8'))?.[1])
  const { watch } = await played.ask({ kind: 'watch' })
  const watched = reports()
  appendFileSync(played.transcript, textRow('a planted secret'))
  await until('the text to be sent', () => reports() > watched)
  await played.ask({ kind: 'unwatch', watch })

  const before = { reports: reports(), bytes: bytesRead() }
  appendTurns(played.transcript, 10 * MiB)
  await played.hook('UserPromptSubmit')
  await played.hook('Stop')
  await waitForCard(desk.phone, ({ body }) => body.subject.kind === 'finished')
  expect(reports()).toBe(before.reports)
  expect(bytesRead() - before.bytes).toBeLessThan(5 * MiB)
  expect(JSON.stringify(middleman.traffic)).not.toContain('planted secret')
})

test('turning the feed off ends every watch, and refuses all reading', async () => {
  const desk = await openDesk(services)
  const played = await playConversation(desk)
  appendFileSync(played.transcript, callRow('call', 'ls'))
  const feed = await played.watch()
  await desk.sandbox.nodbell(['config', 'set', 'feed', 'off'])
  appendFileSync(played.transcript, textRow('Said while it was off'))
  await waitForStatus(
    desk.phone,
    ({ can, restrictions }) => restrictions.includes('feed_off') && !can.includes('watch'),
  )
  const orders = [{ kind: 'watch' }, { kind: 'page', before: '999' }, { kind: 'detail', entry: 'call' }] as const
  for (const order of orders) expect(await played.refusalOf(order)).toBe('feed_off')
  expect(feed.entries().map(lineOf)).toEqual(['Bash ls (running)'])
})

test.each([
  ['with the feed off', 'config.json', () => ({ feed: 'off' })],
  [
    'on a pairing from 0.1.0',
    'machine.json',
    (file) => ({ ...JSON.parse(readFileSync(file, 'utf8')), allows: undefined }),
  ],
])("%s, a conversation's name is taken back, and a card names only the kind of subagent", async (_, name, content) => {
  const desk = await openDesk(services)
  const { sandbox, phone } = desk
  const { session, transcript } = await playConversation(desk)
  const input = payload('PermissionRequest.Bash.subagent', { session_id: session, transcript_path: transcript })
  const subagents = join(sandbox.dir, session, 'subagents')
  for (const folder of [subagents, join(sandbox.claudeConfig, 'sessions')]) mkdirSync(folder, { recursive: true })
  writeFileSync(join(subagents, `agent-${input.agent_id}.meta.json`), '{"description": "hunter2 task"}')
  const named = { sessionId: session, name: 'hunter2 name', nameSource: 'user' }
  writeFileSync(join(sandbox.claudeConfig, `sessions/${process.pid}.json`), JSON.stringify(named))
  await waitForStatus(phone, ({ title }) => title === 'hunter2 name')
  const before = (await desk.ask(input)).card
  expect(before.preview.context.subagent).toBe('hunter2 task')

  const file = join(sandbox.nodbellHome, name)
  writeFileSync(file, JSON.stringify(content(file)))
  await waitForStatus(phone, ({ restrictions }) => restrictions.length > 0)
  expect((await desk.ask(input)).card.preview.context.subagent).toBe(input.agent_type)
  const later = (await cards(phone)).filter(({ id }) => id !== before.id).map(({ preview, body }) => [preview, body])
  expect(JSON.stringify([later, await statuses(phone)])).not.toContain('hunter2')
})

test("a device's watches are its own, and end when it is removed", async () => {
  const desk = await openDesk(services)
  const tablet = await addMember(desk.phone, 'device', 'Tablet')
  const played = await playConversation(desk)
  const onTablet = readerOf(tablet, played.status)
  const watches = await Promise.all(
    Array.from({ length: limits.watchersPerLink }, () => onTablet.ask({ kind: 'watch' })),
  )
  for (const { watch } of watches.slice(0, 1)) {
    expect(await played.refusalOf({ kind: 'watch', watch })).toBe('too_many')
    await played.ask({ kind: 'unwatch', watch })
  }
  expect(await played.refusalOf({ kind: 'watch' })).toBe('too_many')
  await desk.phone.append({ op: 'remove', member: tablet.self.id })
  await until('room for a watcher', async () => (await played.refusalOf({ kind: 'watch' })) === 'taken', 10_000)
})
