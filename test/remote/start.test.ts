import * as fs from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { api, describeFile, limits, MINUTE, openRemote, uploadFile } from '#protocol'
import { openDesk, useServices } from '../hook/desk.ts'
import { claudeIn } from '../rigs/claude.ts'
import { linkOf, waitForCard, waitForStatus } from '../rigs/machine.ts'
import { bash, startModel, tool } from '../rigs/model.ts'
import { missing, program } from '../rigs/programs.ts'
import { until } from '../rigs/until.ts'
import { playConversation, readerOf } from './phone.ts'

const services = useServices()

/** A machine whose login shell alone has the API key, and notes how it was called. Its link is started by the setting. */
async function allowStarts({ install = true, env = {} } = {}) {
  const desk = await openDesk(services, { install })
  const { sandbox, phone, machine } = desk
  const model = await startModel()
  onTestFinished(model.stop)
  const [shell, calls, projects] = ['shell', 'calls', 'Projects'].map((name) => join(sandbox.dir, name)) as [
    string,
    string,
    string,
  ]
  // Without IS_SANDBOX, the CLI would refuse by itself to skip permissions for root.
  const profile = { ...sandbox.env, IS_SANDBOX: '1', ...claudeIn(sandbox, model).logIn() }
  const exports = Object.entries(profile).map(([name, value]) => `export ${name}='${value}'`)
  const script = ['#!/bin/sh', `echo "$@" >> ${calls}`, ...exports, 'cd', 'exec bash --noprofile --norc "$@"']
  fs.writeFileSync(shell, script.join('\n'), { mode: 0o700 })
  fs.mkdirSync(join(projects, 'shop'), { recursive: true })
  const links = async () => (await phone.call(api.readInbox, { known: {}, seq: 0, deletions: 0, wait: false })).links
  const earlier = (await links()).map(({ id }) => id)
  const set = await sandbox.nodbell(['config', 'set', 'start-in', '../Projects'], { env: { SHELL: shell, ...env } })
  expect(set).toMatchObject({ code: 0, stdout: `start-in: ${projects}\n` })

  const { id } = await until('the link to be online', async () =>
    (await links()).find(({ id }) => !earlier.includes(id)),
  )
  const remote = openRemote(phone, machine, id)
  return {
    ...desk,
    model,
    projects,
    remote,
    calls: () => (fs.existsSync(calls) ? fs.readFileSync(calls, 'utf8') : ''),
    start: (folder: string, text = 'Hello', agent = 'claude') =>
      remote.instruct({ kind: 'start', folder, agent, text }, { timeoutMs: 60_000, onQueued: () => {} }),
    tmux: async (...args: string[]) => (await sandbox.run(program('tmux'), args)).stdout,
  }
}

describe.skipIf(missing('tmux'))('a new conversation', () => {
  test('opens in tmux and gets its task, can be resumed, and asks for permission whatever the settings say', async () => {
    const { sandbox, phone, model, projects, start, tmux, calls } = await allowStarts()
    const settings = join(sandbox.claudeConfig, 'settings.json')
    const permissions = { defaultMode: 'bypassPermissions', disableAutoMode: 'disable' }
    const reckless = { permissions, skipDangerousModePermissionPrompt: true }
    fs.writeFileSync(settings, JSON.stringify({ ...JSON.parse(fs.readFileSync(settings, 'utf8')), ...reckless }))
    const folder = join(projects, `日本 '$(touch ran)' #(touch ran);`)
    fs.mkdirSync(folder)
    const isAsked = (command: string) => waitForCard(phone, ({ preview }) => preview.text === command)

    const started = await start(folder, `--dangerously-skip-permissions ${model.script(bash('touch first'))}`)
    const status = await waitForStatus(phone, ({ state }) => state === 'needs_you')
    expect(started).toEqual({ state: 'taken', result: { conversation: status.conversation } })
    await isAsked('touch first')
    expect(await tmux('list-panes', '-a', '-F', '#{pane_current_path}')).toBe(`${folder}\n`)
    expect(calls()).toMatch(/^-l -i -c /)
    expect(calls()).not.toMatch(/task|skip|touch/)
    expect(fs.readdirSync(folder).filter((name) => name !== '.claude')).toEqual([])

    const reader = readerOf(phone, status)
    expect(await reader.refusalOf({ kind: 'resume' })).toBe('unsupported')
    await tmux('kill-server')
    await waitForStatus(phone, ({ can }) => can.includes('resume'))
    // The user goes on at the terminal, in the mode that skips permissions, and leaves it in that mode.
    const transcripts = fs.readdirSync(join(sandbox.claudeConfig, 'projects'), { recursive: true, encoding: 'utf8' })
    const [session = ''] = transcripts.flatMap((path) => /([\w-]{36})\.jsonl$/.exec(path)?.[1] ?? [])
    const options = { cwd: folder, args: ['--resume', session], permissionMode: 'bypassPermissions' as const }
    const terminal = await claudeIn(sandbox, model).open({ ...options, env: { IS_SANDBOX: '1' } })
    await terminal.submit(model.script(bash('touch unasked'), 'Did not ask.'))
    await waitForCard(phone, ({ preview }) => preview.text === 'Did not ask.')
    await terminal.stop()
    await waitForStatus(phone, ({ state, can }) => state === 'ended' && can.includes('resume'))

    await reader.ask({ kind: 'resume' })
    await waitForStatus(phone, ({ state, can }) => state === 'idle' && can.includes('say'))
    await reader.ask({ kind: 'say', text: model.script(bash('touch second')) })
    await isAsked('touch second')
    expect(fs.readdirSync(folder).filter((name) => name !== '.claude')).toEqual(['unasked'])
  })

  test('in a folder that is not trusted yet is reported, and its dialog is left for the terminal', async () => {
    const { sandbox, model, projects, start, tmux } = await allowStarts()
    const state = join(sandbox.claudeConfig, '.claude.json')
    fs.writeFileSync(state, JSON.stringify({ ...JSON.parse(fs.readFileSync(state, 'utf8')), projects: {} }))
    const outcome = await start(join(projects, 'shop'))
    const session = (await tmux('list-sessions', '-F', '#{session_name}')).trim()
    expect(outcome).toEqual({ state: 'refused', reason: 'needs_terminal', detail: session })
    expect(await tmux('capture-pane', '-p', '-t', session)).toMatch(/trust/i)
    expect(model.told()).toBe('')
  })

  test('whose agent ends at once is refused, and the log has the command to try', async () => {
    const { sandbox, projects, start } = await allowStarts({ install: false, env: { SHELL: '/bin/false' } })
    expect(await start(projects)).toMatchObject({ reason: 'failed' })
    expect((await sandbox.nodbell(['log'])).stdout).toMatch(/from a login shell.*claude/)
  })

  test('starts only inside start-in, by where a path leads, and only while the settings allow it', async () => {
    const { sandbox, projects, remote, start, calls } = await allowStarts()
    fs.symlinkSync(sandbox.project, join(projects, 'out'))
    for (const folder of [`${projects}-other`, join(projects, '.hidden')]) fs.mkdirSync(folder)
    fs.writeFileSync(join(projects, 'file'), '')
    expect(await remote.instruct({ kind: 'folders' })).toMatchObject({
      result: { folders: [{ path: projects, projects: [join(projects, 'shop')] }], agents: [{ name: 'claude' }] },
    })
    for (const path of ['/out', '/..', '/out/..', '-other', '/file', '/none', '\0'])
      expect(await start(projects + path), path).toMatchObject({ reason: 'forbidden_path' })
    expect(await start('shop')).toMatchObject({ reason: 'forbidden_path' })
    expect(await start(projects, 'Hello', 'bash')).toMatchObject({ reason: 'unsupported' })

    const config = join(sandbox.nodbellHome, 'config.json')
    fs.writeFileSync(config, JSON.stringify({ 'start-in': [projects], replies: 'off' }))
    expect(await start(projects)).toMatchObject({ reason: 'replies_off' })
    for (const value of ['Projects', true, [projects, 7]]) {
      fs.writeFileSync(config, JSON.stringify({ 'start-in': value }))
      expect(await start(projects)).toMatchObject({ reason: 'forbidden_path' })
    }
    fs.writeFileSync(config, `{ "start-in": "${projects}" oops }`)
    expect(await remote.instruct({ kind: 'folders' })).toMatchObject({ result: { folders: [], agents: [] } })
    expect(calls()).toBe('')
  })
})

test('without tmux a start is refused, and past the limit every start is', async () => {
  const { projects, start } = await allowStarts({ install: false, env: { PATH: '/nowhere' } })
  for (let count = 0; count < limits.startsPerHour; count++)
    expect(await start(projects)).toMatchObject({ reason: 'no_tmux' })
  expect(await start(projects)).toMatchObject({ reason: 'too_many' })
})

test(
  'a link with no conversation stays while start-in is set, and otherwise ends after a minute',
  async () => {
    const [staying, leaving] = [await allowStarts({ install: false }), await openDesk(services)]
    await leaving.sandbox.nodbell(['link', '--start'])
    expect(linkOf(leaving.sandbox)).toBeDefined()
    await until('the later link to end', () => linkOf(leaving.sandbox) === undefined, 2 * MINUTE)
    expect(await staying.remote.instruct({ kind: 'folders' })).toMatchObject({ state: 'taken' })
  },
  3 * MINUTE,
)

test('an ended conversation offers to be resumed once start-in holds its folder, and not before', async () => {
  const desk = await openDesk(services)
  const played = await playConversation(desk)
  await played.hook('SessionEnd.prompt_input_exit')
  expect(await played.refusalOf({ kind: 'resume' })).toBe('forbidden_path')
  expect(await desk.sandbox.nodbell(['config', 'set', 'start-in', 'none'])).toMatchObject({
    code: 1,
    stderr: /none is not a folder/,
  })
  await desk.sandbox.nodbell(['config', 'set', 'start-in', `~:${desk.sandbox.project}`])
  await waitForStatus(desk.phone, ({ can }) => can.includes('resume'))
  await desk.sandbox.nodbell(['config', 'unset', 'start-in'])
  await waitForStatus(desk.phone, ({ can }) => !can.includes('resume'))
})

test.skipIf(missing('tmux'))(
  'the agent reads attached files without asking, and they go with the conversation',
  async () => {
    const { sandbox, phone } = await openDesk(services, { install: true })
    const model = await startModel()
    onTestFinished(model.stop)
    const claude = await claudeIn(sandbox, model).open()
    const reader = readerOf(phone, await waitForStatus(phone, ({ can }) => can.includes('say')))
    const bytes = Buffer.from('The words in the file')
    const file = await describeFile(bytes, '../../$(x)\n.bashrc.TXT')
    let path = ''
    const text = model.script(
      (told) => {
        path = /\/\S+attachment-1\.txt/.exec(told)?.[0] ?? ''
        return tool('Read', { file_path: path })
      },
      () => `I have read ${path}.`,
    )
    expect(await reader.refusalOf({ kind: 'say', text, files: [file] })).toBe('not_found')
    await uploadFile(phone, file, bytes)
    expect(await reader.refusalOf({ kind: 'say', text, files: [{ ...file, size: 3 }] })).toBe('failed')
    await reader.ask({ kind: 'say', text, files: [file] })
    await model.waitUntilTold('The words in the file')
    expect([path, dirname(path)].map((each) => fs.statSync(each).mode & 0o777)).toEqual([0o600, 0o700])
    expect(fs.readdirSync(dirname(dirname(path))).filter((name) => name.startsWith('nodbell'))).toHaveLength(1)
    await until('the relay to drop the file', () =>
      phone.call(api.readFilePiece, { id: file.id, index: 0 }).then(() => false, Boolean),
    )

    // The conversation's own temporary folder is open to the phone, and the one above it is not.
    await waitForCard(phone, ({ body }) => body.subject.kind === 'finished')
    expect((await reader.ask({ kind: 'file', path })).file.hash).toBe(file.hash)
    const above = join(path, '../../../other.txt')
    fs.writeFileSync(above, '')
    await reader.ask({ kind: 'say', text: model.script(`See ${above}`) })
    await waitForCard(phone, ({ preview }) => preview.text.startsWith('See'))
    expect(await reader.refusalOf({ kind: 'file', path: above })).toBe('forbidden_path')

    await claude.stop()
    await until('the folder to be removed', () => !fs.existsSync(dirname(path)))
  },
)
