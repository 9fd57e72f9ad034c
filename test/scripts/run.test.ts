// What passes through `nodbell run`. The sandbox has no way to ring, which must change nothing but a warning.
import { readFile, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { missing } from '../rigs/programs.ts'
import { builtClient, createSandbox, type Sandbox } from '../rigs/sandbox.ts'
import { openTerminal } from '../rigs/terminal.ts'

let sandbox: Sandbox
beforeAll(async () => {
  sandbox = await createSandbox()
  await writeFile(join(sandbox.bin, 'nodbell'), `#!/bin/sh\nexec node '${builtClient}' "$@"`, { mode: 0o755 })
})
afterAll(() => sandbox.stop())

const shell = (script: string) => sandbox.run('bash', ['-c', script])
const inShell = (script: string) => ['run', '--', 'sh', '-c', script]

test('input, both outputs and the exit code pass through, and the failure to ring is only a warning', async () => {
  const script = 'cat > /dev/stdout; echo oops > /dev/stderr; exit 7'
  const { code, stdout, stderr } = await sandbox.nodbell(inShell(script), { input: 'in\x1b[1m\r\n' })
  expect([code, stdout]).toEqual([7, 'in\x1b[1m\r\n'])
  expect(stderr).toContain('oops\n')
  expect(stderr).toContain('The result cannot be sent.')
})

test('bytes reach a slow reader unchanged', async () => {
  const slowly = `node -e 'const b = Buffer.alloc(512); for (let n; (n = fs.readSync(0, b)); ) fs.writeSync(1, b, 0, n)'`
  const script = `head -c 3000000 /dev/urandom > bytes; nodbell run -- cat bytes | ${slowly} | cmp - bytes && echo same`
  expect((await shell(script)).stdout).toBe('same\n')
})

test.skipIf(process.platform !== 'linux')('half a gigabyte with no line break takes little memory', async () => {
  const peak = 'grep VmHWM /proc/$PPID/status >&2'
  const { stdout, stderr } = await shell(`nodbell run -- sh -c 'head -c 500000000 /dev/zero; ${peak}' | wc -c`)
  expect(stdout).toBe('500000000\n')
  expect(Number(stderr.match(/(\d+) kB/)?.[1])).toBeLessThan(200_000)
})

test.skipIf(process.platform !== 'linux')('output and errors that go to one place stay in order', async () => {
  const { stdout } = await shell(`nodbell run -- sh -c 'for n in $(seq 200); do echo $n; echo $n >&2; done' 2>&1`)
  expect(stdout.match(/^\d+$/gm)?.map(Number)).toEqual(Array.from({ length: 400 }, (_, index) => (index >> 1) + 1))
})

test.each(['SIGTERM', 'SIGINT', 'SIGHUP', 'SIGUSR1'] as const)('%s reaches the command', async (signal) => {
  const run = sandbox.startNodbell(
    inShell(`trap 'exit 42' ${signal.slice(3)}; echo ready; while :; do sleep 0.05; done`),
  )
  await run.waitFor('ready')
  expect(await run.kill(signal)).toMatchObject({ code: 42 })
})

test.each(['SIGTERM', 'SIGKILL', 'SIGPIPE', 'SIGUSR1'])('death by %s is passed back', async (signal) => {
  expect(await sandbox.nodbell(inShell(`echo last; kill -${signal.slice(3)} $$`))).toMatchObject({
    signal,
    stdout: 'last\n',
  })
})

test.skipIf(process.platform !== 'linux')('a reader that leaves breaks the pipe of the command', async () => {
  const { stdout, stderr } = await shell('set -o pipefail; nodbell run -- yes | head -n 1; echo $?')
  expect(stdout).toBe('y\n141\n')
  expect(stderr).not.toContain('EPIPE')
})

test.skipIf(process.platform !== 'linux').each([
  ['fails of a full disk', 'yes', '> /dev/full'],
  ['goes on despite a full disk', `sh -c 'echo a; sleep 0.2; echo b; exit 0'`, '> /dev/full'],
  ['writes to further descriptors', `bash -c 'echo a >&3; cat <&7; cat <&40'`, '3>&1 7< <(echo b) 40<<< c'],
  ['is given none of the pipes of Node', `sh -c 'ls -l /proc/self/fd/ | grep -cE " [4-9] -> pipe"'`, ''],
])('a command that %s does just the same under run', async (_, command, redirections) => {
  const direct = await shell(`${command} ${redirections}`)
  const { code, stdout } = await shell(`nodbell run -- ${command} ${redirections}`)
  expect({ code, stdout }).toEqual({ code: direct.code, stdout: direct.stdout })
})

describe('a job in a process group of its own', () => {
  /** It counts the signals that it gets, until the file `stop` appears. */
  const JOB = `trap 'echo TERM' TERM; echo ready; until [ -e stop ]; do sleep 0.05; done; rm stop; echo survived`
  async function signalled(start, signal) {
    const run = sandbox.start('bash', ['-c', `set -m; ${start} & echo "group $!"; set +m; wait $!`, JOB])
    const group = Number(await run.waitFor(/(?<=group )\d+(?=\n)/))
    await run.waitFor('ready')
    process.kill(-group, signal)
    // A signal that is passed on wrongly comes 50 ms later, and nothing else marks that it did not come.
    await setTimeout(500)
    await writeFile(join(sandbox.project, 'stop'), '')
    const { stdout } = await run.exited
    await rm(join(sandbox.project, 'stop'), { force: true })
    return stdout.split('\n').filter((line) => /^(TERM|survived)$/.test(line))
  }
  const client = `node '${builtClient}' run -- sh -c "$0"`

  test('survives a hang-up under nohup, and only then', async () => {
    expect(await signalled(`nohup ${client}`, 'SIGHUP')).toEqual(['survived'])
    expect(await signalled(client, 'SIGHUP')).toEqual([])
  })

  test.skipIf(process.platform !== 'linux')('survives a hang-up in a script under nohup', async () => {
    expect(await signalled(`nohup bash -c '${client.replaceAll("'", '"')}; :' "$0"`, 'SIGHUP')).toEqual(['survived'])
  })

  test('ignores any signal that the caller of the launcher ignores', async () => {
    await sandbox.nodbell(['install'])
    const launcher = `(trap '' INT; exec "$NODBELL_HOME/bin/nodbell" run -- sh -c "$0")`
    expect(await signalled(launcher, 'SIGINT')).toEqual(['survived'])
  })

  test("gets the group's SIGTERM once", async () => {
    expect(await signalled(client, 'SIGTERM')).toEqual(['TERM', 'survived'])
  })
})

test('a warning that cannot be written leaves the exit code alone', async () => {
  const gone = 'exec 2> >(:); wait $!'
  expect((await shell(`${gone}; nodbell run --lines 0 -- sh -c 'exit 5'`)).code).toBe(5)
})

test('what the command leaves in the background does not hold it up, and can still write', async () => {
  const run = sandbox.startNodbell(inShell('(until [ -e go ]; do sleep 0.05; done; echo later) & echo now'))
  await expect.poll(() => run.running).toBe(false)
  await writeFile(join(sandbox.project, 'go'), '')
  expect(await run.exited).toMatchObject({ code: 0, stdout: 'now\nlater\n' })
})

test("a command that cannot start ends with a shell's codes", async () => {
  await writeFile(join(sandbox.project, 'notes.txt'), '')
  const [absent, plain] = await Promise.all(
    ['no-such-program', './notes.txt'].map((name) => sandbox.nodbell(['run', '--', name])),
  )
  expect(absent).toMatchObject({ code: 127, stderr: expect.stringContaining('"no-such-program" was not found') })
  expect(plain).toMatchObject({ code: 126, stderr: expect.stringContaining('EACCES') })
})

test('output passes through with no room for temporary files', async () => {
  const env = { TMPDIR: join(sandbox.dir, 'absent') }
  expect(await sandbox.nodbell(['run', 'echo', 'fine'], { env })).toMatchObject({ code: 0, stdout: 'fine\n' })
})

test.skipIf(missing('tmux'))('at a terminal, Ctrl-C arrives once, and --lines 0 keeps the terminal', async () => {
  // nodbell is held until the key has arrived, so that two signals cannot merge. SIGTERM then comes after any second one.
  const counter = `let count = 0
    process.kill(process.ppid, 'SIGSTOP')
    process.on('SIGINT', () => ++count === 1 && ['SIGCONT', 'SIGTERM'].map((name) => process.kill(process.ppid, name)))
    process.on('SIGTERM', () => setImmediate(() => process.exit(fs.writeFileSync('count', 'SIGINT x' + count))))
    console.log('terminal:', process.stdout.isTTY)
    process.stdin.resume()`
  const script = 'trap : INT; nodbell run --lines 0 -- node -e "$0"; :'
  const terminal = await openTerminal(sandbox, 'sh', ['-c', script, counter])
  await terminal.waitFor('terminal: true')
  await terminal.press('C-c')
  await expect.poll(() => readFile(join(sandbox.project, 'count'), 'utf8')).toBe('SIGINT x1')
})
