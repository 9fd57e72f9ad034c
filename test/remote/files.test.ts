import { randomBytes } from 'node:crypto'
import * as fs from 'node:fs'
import { hostname } from 'node:os'
import { dirname, join } from 'node:path'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { downloadFile, hashOf, limits, MiB } from '#protocol'
import { commandLineOf } from '../../apps/hook-client/src/system/processes.ts'
import { type Desk, openDesk, useServices } from '../hook/desk.ts'
import { linkOf, pairMachine, startHook, waitForCard } from '../rigs/machine.ts'
import { firstDevice, relayAt } from '../rigs/members.ts'
import { childrenOf } from '../rigs/offspring.ts'
import { payload } from '../rigs/payloads.ts'
import { missing } from '../rigs/programs.ts'
import { createSandbox } from '../rigs/sandbox.ts'
import { callRow, promptRow, resultRow, textRow } from '../rigs/transcript.ts'
import { until } from '../rigs/until.ts'
import { type Played, playConversation } from './phone.ts'

const services = useServices()
/** One machine for the whole file, with a project of its own for each test. */
let desk: Pick<Desk, 'sandbox' | 'phone'>

beforeAll(async () => {
  const { relay } = services
  desk = { sandbox: await createSandbox(), phone: await firstDevice(relayAt(relay.origin), await relay.newInvite()) }
  await pairMachine(desk.sandbox, desk.phone)
})
afterAll(() => desk.sandbox.stop())

const PRIVATE_KEY = `-----BEGIN OPENSSH PRIVATE KEY-----\n${'A'.repeat(70)}\n-----END OPENSSH PRIVATE KEY-----\n`

interface Project extends Played {
  root: string
  write(files: Record<string, string | Uint8Array>): void
  sh(script: string): Promise<string>
  commit(files: Record<string, string | Uint8Array>): Promise<void>
  /** The file's text as the phone gets it once the agent has named it, or else why it is refused. */
  open(path: string): Promise<string>
}

async function openProject(root = fs.mkdtempSync(join(desk.sandbox.dir, 'project-'))): Promise<Project> {
  const played = await playConversation(desk, root)
  const write: Project['write'] = (files) => {
    for (const [path, content] of Object.entries(files)) {
      fs.mkdirSync(dirname(join(root, path)), { recursive: true })
      fs.writeFileSync(join(root, path), content)
    }
  }
  async function sh(script: string): Promise<string> {
    const env = { GIT_AUTHOR_NAME: 'A', GIT_COMMITTER_NAME: 'A', EMAIL: 'a@example.com' }
    const { code, stdout, stderr } = await desk.sandbox.run('bash', ['-ec', script], { cwd: root, env })
    if (code !== 0) throw new Error(stderr)
    return stdout
  }
  return {
    ...played,
    root,
    write,
    sh,
    async commit(files) {
      write(files)
      await sh('git init -q; git add -A; git commit -q --allow-empty -m Start')
    },
    async open(path) {
      fs.appendFileSync(played.transcript, textRow(`It is in \`${path}\`.`))
      const outcome = await played.send({ kind: 'file', path })
      if (outcome.state !== 'taken') return outcome.state === 'refused' ? outcome.reason : outcome.state
      return Buffer.from(await downloadFile(desk.phone, outcome.result.file)).toString()
    },
  }
}

const peakBytes = (): number =>
  1024 * Number(/VmHWM:\s+(\d+)/.exec(fs.readFileSync(`/proc/${linkOf(desk.sandbox)}/status`, 'utf8'))?.[1])

describe.skipIf(missing('git'))('changes', () => {
  test('are listed with their counts and diffs, staged or not, new ones too, and a finished turn has their sum', async () => {
    const project = await openProject()
    const odd = '日本語 "a"\n*.txt'
    await project.commit({ 'a.txt': '1\n2\n', gone: 'x\n', 'same.png': '\0', 'b.png': '\0a', '.gitignore': 'dist\n' })
    project.write({ 'a.txt': '1\nzwei\n3\n', [odd]: 'new\nlast', staged: 's\n', 'same.png': '\0', 'b.png': '\0b' })
    project.write({ 'dist/out': 'x', mine: 'x', '.git/info/exclude': 'mine', 'new.png': '\0' })
    await project.sh('rm gone; git add staged; touch -d tomorrow same.png')
    const index = fs.readFileSync(join(project.root, '.git/index'))

    expect(await project.ask({ kind: 'changes' })).toEqual({
      total: 6,
      files: [
        { path: 'a.txt', change: 'modified', added: 2, removed: 1 },
        { path: 'b.png', change: 'modified' },
        { path: 'gone', change: 'deleted', added: 0, removed: 1 },
        { path: 'new.png', change: 'added' },
        { path: 'staged', change: 'added', added: 1, removed: 0 },
        { path: odd, change: 'added', added: 2, removed: 0 },
      ],
    })
    const diffOf = (path: string) => project.ask({ kind: 'diff', path })
    expect(await diffOf('a.txt')).toEqual({ diff: '@@ -1,2 +1,3 @@\n 1\n-2\n+zwei\n+3\n' })
    expect(await diffOf('gone')).toEqual({ diff: '@@ -1 +0,0 @@\n-x\n' })
    expect(await diffOf(odd)).toEqual({ diff: '@@ -0,0 +1,2 @@\n+new\n+last\n' })
    for (const path of ['b.png', 'new.png']) expect(await diffOf(path)).toEqual({ diff: '', binary: true })
    for (const path of ['same.png', 'dist/out', '*.txt', '.', '', ':(glob)**'])
      expect(await project.refusalOf({ kind: 'diff', path }), path).toBe('not_found')
    const { file } = await project.ask({ kind: 'file', path: 'b.png' })
    expect([file.name, [...(await downloadFile(desk.phone, file))]]).toEqual(['b.png', [0, 98]])
    expect(fs.readFileSync(join(project.root, '.git/index')).equals(index)).toBe(true)

    expect(await finishTurn(project)).toEqual({ files: 6, added: 5, removed: 2 })
  })

  /** On a busy machine the count may come too late for one turn, so there are a few. */
  async function finishTurn(project: Project, tries = 5): Promise<unknown> {
    const message = randomBytes(8).toString('hex')
    await project.hook('Stop', { last_assistant_message: message })
    const { subject } = (await waitForCard(desk.phone, ({ body }) => JSON.stringify(body).includes(message))).body
    return (subject.kind === 'finished' && subject.changes) || (tries > 1 ? finishTurn(project, tries - 1) : undefined)
  }

  test('work before the first commit, in a linked worktree, and only within a project below the top', async () => {
    const main = await openProject()
    main.write({ 'app/a': 'a\n', other: 'o\n' })
    await main.sh('git init -q --object-format=sha256; git add other')
    expect((await main.ask({ kind: 'changes' })).files).toMatchObject([{ path: 'app/a' }, { path: 'other', added: 1 }])
    await main.commit({})
    await main.sh(
      'git worktree add -q "$PWD-tree"; cd "$PWD-tree"; git update-index --split-index; echo b >> app/a; echo p >> other',
    )
    const inner = await openProject(`${main.root}-tree/app`)
    expect((await inner.ask({ kind: 'changes' })).files).toEqual([
      { path: 'app/a', change: 'modified', added: 1, removed: 0 },
    ])
    expect(await inner.refusalOf({ kind: 'file', path: 'app/a' })).toBe('taken')
    for (const path of ['other', 'app/../other', '../x'])
      expect(await inner.refusalOf({ kind: 'diff', path }), path).toBe('forbidden_path')
  })

  test("a repository's own configuration gets to run nothing", async () => {
    const project = await openProject()
    await project.commit({
      'a.txt': 'a\n',
      'b.md': 'b\n',
      '.gitattributes': '*.txt filter=one diff=one\n*.md filter=t=wo\n',
    })
    await project.sh(`
      printf '#!/bin/sh\necho "$1" >> %s.ran\n' "$PWD" > "$PWD.sh"; chmod +x "$PWD.sh"; run="$PWD.sh"
      git init -q sub; (cd sub; echo a > a; echo '* filter=one' > .gitattributes; git add -A; git commit -qm Sub)
      git add sub 2> /dev/null; git commit -qm Sub
      for repository in . sub; do
        git -C $repository config include.path more
        for key in core.fsmonitor core.pager pager.diff diff.external diff.one.textconv diff.one.command \
          filter.one.clean filter.t=wo.process core.sshCommand core.alternateRefsCommand; do
          git config -f $repository/.git/more $key "$run $key"
        done
        cp "$run" $repository/.git/hooks/post-index-change
      done
      git config diff.submodule diff; git config alias.ls-files "!$run"; cp "$run" git
      echo x > a.txt; echo y > b.md; echo z > sub/a`)
    const ran = `${project.root}.ran`

    expect((await project.ask({ kind: 'changes' })).files.map(({ path }) => path)).toEqual(['a.txt', 'b.md', 'git'])
    expect((await project.ask({ kind: 'diff', path: 'a.txt' })).diff).toBe('@@ -1 +1 @@\n-a\n+x\n')
    await project.ask({ kind: 'file', path: 'b.md' })
    await finishTurn(project, 1)
    expect(fs.existsSync(ran)).toBe(false)
    await project.sh('git diff > /dev/null 2>&1 || true')
    expect(fs.readFileSync(ran, 'utf8')).toContain('core.fsmonitor')
  })

  test('withhold what looks like a secret, and follow no link or FIFO', async () => {
    const project = await openProject()
    const outside = `${project.root}-outside`
    await project.commit({
      '.env': 'A=1\n',
      old: PRIVATE_KEY,
      notes: `${PRIVATE_KEY}${'\n'.repeat(9)}`,
      pipe: 'p\n',
      'dir/f': 'f\n',
    })
    project.write({ '.env': 'A=2\n', id_rsa: 'k', plain: PRIVATE_KEY, '.claude/settings.local.json': '{}' })
    await project.sh(`mkdir ${outside}; echo outside > ${outside}/f; ln -s ${outside}/f link; ln ${outside}/f hard
      rm -r old pipe dir; mkfifo pipe new-pipe; ln -s ${outside} dir; echo more >> notes`)

    const { files } = await project.ask({ kind: 'changes' })
    expect(files.filter(({ withheld }) => withheld)).toEqual([
      { path: '.claude/settings.local.json', change: 'added', withheld: true },
      { path: '.env', change: 'modified', withheld: true },
      { path: 'id_rsa', change: 'added', withheld: true },
    ])
    for (const path of ['.env', 'id_rsa', 'plain', 'notes', 'old', 'hard'])
      expect(await project.refusalOf({ kind: 'diff', path }), path).toBe('forbidden_path')
    for (const path of ['.env', 'plain', 'link', 'hard', 'dir/f'])
      expect(await project.refusalOf({ kind: 'file', path }), path).toBe('forbidden_path')
    expect((await project.ask({ kind: 'diff', path: 'link' })).diff).toBe(`@@ -0,0 +1,1 @@\n+${outside}/f\n`)
    expect((await project.ask({ kind: 'diff', path: 'dir/f' })).diff).toBe('@@ -1 +0,0 @@\n-f\n')
    for (const kind of ['file', 'diff'] as const)
      expect(await project.refusalOf({ kind, path: 'pipe' })).toBe('not_found')
  })

  test('a git that hangs costs a finished turn only its counts', async () => {
    const project = await openProject()
    await project.commit({ a: 'a\n' })
    await project.sh('echo b > a; mkfifo .git/stuck; git config include.path stuck')
    const started = performance.now()
    expect(await finishTurn(project, 1)).toBeUndefined()
    expect(performance.now() - started).toBeLessThan(6000)
  })

  test('5,000 changed files and a 100 MB diff give a result or a refusal, in little memory', async () => {
    const project = await openProject()
    const many = (text: string) => Object.fromEntries(Array.from({ length: 2500 }, (_, n) => [`z${text}/${n}`, text]))
    await project.commit({ ...many('old'), huge: 'a\n', long: 'a\n' })
    project.write({ ...many('new'), long: 'a "line"\n'.repeat(500_000), 'long-new': '\t'.repeat(MiB) })
    await project.sh('rm -r zold; yes a line of text | head -c 100000000 > huge; cp huge huge-new')
    const { files, total } = await project.ask({ kind: 'changes' })
    expect([files.length, total]).toEqual([limits.changedFiles, 5004])
    for (const path of ['huge', 'huge-new']) {
      expect(await project.refusalOf({ kind: 'diff', path })).toBe('too_large')
      expect(await project.refusalOf({ kind: 'file', path })).toBe('too_large')
    }
    expect(await project.ask({ kind: 'diff', path: 'long' })).toMatchObject({ cut: true, diff: /\+a "line"\n$/ })
    expect(await project.ask({ kind: 'diff', path: 'long-new' })).toMatchObject({ cut: true, diff: /\+\t{999}/ })
    expect(peakBytes()).toBeLessThan(150e6)
  })
})

describe('files to the phone', () => {
  test('a project without git has no changes, and still shows what the agent names, and only that', async () => {
    const project = await openProject()
    project.write({ 'out/data.png': 'data', 'a.png': 'a', read: 'r', asked: 'x' })
    expect(await project.refusalOf({ kind: 'changes' })).toBe('no_git')
    expect(await project.open('out/data.png')).toBe('data')
    expect(await project.open(join(project.root, 'out/data.png'))).toBe('data')
    expect(await project.open('missing.png')).toBe('not_found')
    const others =
      promptRow('Show asked') + callRow('call', 'ls') + resultRow('call', 'read') + textRow('More').repeat(100)
    fs.appendFileSync(project.transcript, others)
    for (const path of ['a.png', 'asked', 'read', '', 'a\0'])
      expect(await project.refusalOf({ kind: 'file', path }), path).toBe('forbidden_path')
    expect(await project.refusalOf({ kind: 'file', path: 'out/data.png' })).toBe('taken')
  })

  test('a path that the agent was tricked into naming is refused, wherever it leads', async () => {
    const project = await openProject()
    const outside = `${project.root}-outside`
    project.write({ '.env.local': 'A=1', 'key.txt': PRIVATE_KEY, '.git/config': '', fine: 'fine', 'dir/x': '' })
    await project.sh(
      `echo x > ${outside}; ln -s ${outside} link; ln -s .. up; ln -s .env.local env.txt; ln -s fine ok; mkfifo pipe`,
    )
    const name = outside.split('/').at(-1)
    const paths = [outside, `../${name}`, `up/${name}`, 'link', '.env.local', 'env.txt', 'key.txt', '.git/config']
    for (const path of [...paths, '/dev/zero', '/proc/self/environ', project.transcript])
      expect(await project.open(path), path).toBe('forbidden_path')
    for (const path of ['pipe', 'dir']) expect(await project.open(path), path).toBe('not_found')
    expect(await project.open('ok')).toBe('fine')
  })

  test("a project that holds the home still hides its dot-folders, and nodbell's and the agents' own", async () => {
    const { dir, nodbellHome } = desk.sandbox
    const project = await openProject(dir)
    project.write({ 'home/.config/x/token': 't', 'home/.bash_history': 'h', 'home/notes.txt': 'n', 'agent/x': 'x' })
    await startHook(
      desk.sandbox,
      payload('UserPromptSubmit', { session_id: project.session, transcript_path: project.transcript }),
      {
        CLAUDE_CONFIG_DIR: join(dir, 'agent'),
      },
    ).exited
    for (const path of ['~/.config/x/token', 'home/.bash_history', join(nodbellHome, 'pairing.json'), 'agent/x'])
      expect(await project.open(path), path).toBe('forbidden_path')
    expect(await project.open('~/notes.txt')).toBe('n')
  })

  test('a file that grows arrives as it was when it was opened', async () => {
    const project = await openProject()
    project.write({ log: 'line\n'.repeat(200_000) })
    const growing = setInterval(() => fs.appendFileSync(join(project.root, 'log'), 'line\n'.repeat(100)), 1)
    const text = await project.open('log').finally(() => clearInterval(growing))
    expect(text.length).toBeGreaterThanOrEqual(1_000_000)
    expect(fs.readFileSync(join(project.root, 'log'), 'utf8').startsWith(text)).toBe(true)
  })

  test('the largest file arrives whole, in little memory, while other instructions are answered', async () => {
    const project = await openProject()
    const bytes = randomBytes(limits.fileBytes)
    project.write({ 'large.bin': bytes })
    fs.appendFileSync(project.transcript, textRow('See large.bin.'))
    const sending = project.ask({ kind: 'file', path: 'large.bin' })
    expect(await Promise.race([sending, project.refusalOf({ kind: 'changes' })])).toBe('no_git')
    expect(await hashOf(await downloadFile(desk.phone, (await sending).file))).toBe(await hashOf(bytes))
    expect(peakBytes()).toBeLessThan(150e6)
  })

  test('with the feed off, nothing of a project is shown', async () => {
    const project = await openProject()
    project.write({ a: 'a' })
    await desk.sandbox.nodbell(['config', 'set', 'feed', 'off'])
    expect(await project.open('a')).toBe('feed_off')
    for (const order of [{ kind: 'changes' }, { kind: 'diff', path: 'a' }] as const)
      expect(await project.refusalOf(order)).toBe('feed_off')
    await desk.sandbox.nodbell(['config', 'set', 'feed', 'on'])
  })
})

test.skipIf(missing('git'))('the next link clears what a killed one left, and nothing that is in use', async () => {
  const { sandbox, phone, machine } = await openDesk(services)
  // Git waits for ever on this list of ignored files.
  await sandbox.run('sh', ['-c', 'git init -q && mkfifo .gitignore'], { cwd: sandbox.project })
  const played = await playConversation({ sandbox, phone })
  const temporary = () =>
    fs.readdirSync(sandbox.nodbellHome, { recursive: true }).filter((path) => /git-\w+$|\.tmp$|\/files\/./.test(path))
  void played.send({ kind: 'changes' }, { timeoutMs: 1000 })
  await until('a folder for git', () => temporary().some((path) => path.includes('git-')))
  const link = linkOf(sandbox) as number
  const gits = await until('git to wait', () => {
    const found = childrenOf(link).filter((pid) => commandLineOf(pid)?.includes('--others'))
    return found.length > 0 && found
  })
  for (const pid of [link, ...gits]) process.kill(pid, 'SIGKILL')

  const state = `machines/${machine}`
  const inUse = [`${state}/files/new`, `${state}/queue/new.tmp`]
  const notes = `links/${hostname()}/${machine}/conversations`
  const left = [
    `${state}/files/a`,
    `${state}/files/a.tmp`,
    `${state}/queue/a.tmp`,
    `rosters/${machine}/a.tmp`,
    `${notes}/a.tmp`,
  ]
  for (const path of [...inUse, ...left]) {
    const file = join(sandbox.nodbellHome, path)
    fs.mkdirSync(dirname(file), { recursive: true })
    fs.writeFileSync(file, '')
    if (left.includes(path)) fs.utimesSync(file, 1, 1)
  }
  await played.hook('UserPromptSubmit')
  await expect.poll(() => temporary().sort()).toEqual(inUse)
})
