// What the bridge does that ntfy does not. It is unpaired here, and shows its messages on a desktop.
import { stat, writeFile } from 'node:fs/promises'
import { connect } from 'node:net'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { limits } from '#protocol'
import type { LiveProcess } from '../rigs/process.ts'
import { missing, program } from '../rigs/programs.ts'
import { createSandbox, type RunOptions, type Sandbox } from '../rigs/sandbox.ts'
import { type Call, fakeProgram, onScreen } from './screen.ts'

describe.skipIf(missing('curl') || process.platform !== 'linux')('the bridge', () => {
  let sandbox: Sandbox
  let bridge: LiveProcess
  let url: string
  let shown: () => Promise<Call[]>

  const start = (port: string) => sandbox.startNodbell(['bridge', '--port', port], { env: onScreen })

  beforeAll(async () => {
    sandbox = await createSandbox()
    shown = await fakeProgram(sandbox, 'notify-send', "process.exit(args.includes('unshowable') ? 1 : 0)")
    bridge = start('0')
    url = await bridge.waitFor(/http:\S+/)
  })
  afterAll(() => sandbox.stop())

  const curl = async (args: string[], options?: RunOptions) =>
    JSON.parse((await sandbox.run(program('curl'), ['-s', ...args], options)).stdout)

  /** Both to post and to read. */
  async function expectRefused(http: number, base: string, args: string[], options?: RunOptions) {
    expect(await curl([...args, '-d', 'intruder', `${base}/a`], options)).toMatchObject({ http })
    expect(await curl([...args, `${base}/a/json?poll=1`], options)).toMatchObject({ http })
    expect(JSON.stringify(await shown())).not.toContain('intruder')
  }

  test('refuses a URL without the secret', async () => {
    await expectRefused(401, new URL(url).origin, [])
    await expectRefused(401, url.slice(0, -1), [])
  })

  test.each([
    'Origin: https://example.com',
    'Origin: null',
    'Sec-Fetch-Site: cross-site',
    'Host: localhost.example.com',
  ])('refuses a web page that has the secret, known by %s', (header) => expectRefused(403, url, ['-H', header]))

  test.skipIf(process.getuid?.() !== 0)('refuses another user who has the secret', () =>
    expectRefused(403, url, [], { uid: 65534, gid: 65534, cwd: '/' }),
  )

  test('listens on one loopback address only', async () => {
    await expect(fetch(url.replace('127.0.0.1', '127.0.0.2'))).rejects.toMatchObject({
      cause: { code: 'ECONNREFUSED' },
    })
  })

  test('keeps visible what it cannot act on', async () => {
    const extras = ['Attach: https://example.com/log.txt', 'Actions: view, Open, https://example.com/pr', 'Sid: job']
    await curl([...extras.flatMap((header) => ['-H', header]), '-d', 'Built', `${url}/ci`])
    expect((await shown()).at(-1)?.args.slice(-2)).toEqual([
      'ci',
      'Built\n\nAttachment (log.txt): https://example.com/log.txt\n\nActions: view, Open, https://example.com/pr\n\nSequence: job',
    ])
  })

  test.each([
    ['a delay', ['-H', 'In: 30m'], 'x', 400, 'cannot delay'],
    ['a template', ['-H', 'Template: yes'], '{}', 400, 'no templates'],
    ['an image, with no phone to send it to', [], Uint8Array.of(0xff, 0xd8, 0xff), 500, 'not paired'],
    ['too much', [], 'x'.repeat(limits.fileBytes + 1), 413, '25 MiB'],
    ['too long a header', ['-H', `Title: ${'x'.repeat(70_000)}`], 'x', 400, '64 KiB'],
    ['what it cannot deliver', [], 'unshowable', 500, 'was not sent'],
  ])('refuses %s, tells its own terminal too, and caches nothing', async (_, args, input, http, reason) => {
    expect(await curl([...args, '--data-binary', '@-', `${url}/refused`], { input })).toMatchObject({
      http,
      error: expect.stringContaining(reason),
    })
    await bridge.waitFor(reason)
    expect(await (await fetch(`${url}/refused/json?poll=1`)).text()).toBe('')
  })

  test('outlives connections that say nothing, or nonsense', async () => {
    const open = () => connect(Number(new URL(url).port), '127.0.0.1')
    expect(await text(open().end())).toBe('')
    expect(await text(open().end('\x16\x03\x01 hello'))).toContain('not valid HTTP')
    expect(await curl([`${url}/v1/health`])).toEqual({ healthy: true })
  })

  test('names the way out when its port is taken', async () => {
    expect(await start(new URL(url).port).exited).toMatchObject({ code: 1, stderr: expect.stringContaining('--port') })
  })

  test('stops with a subscriber attached, and has the same URL when it starts again', async () => {
    await sandbox.start(program('curl'), ['-sN', `${url}/a/json`]).waitFor('"open"')
    expect((await bridge.kill('SIGINT')).code).toBe(0)
    expect(await start(new URL(url).port).waitFor(/http:\S+/)).toBe(url)
    expect((await stat(join(sandbox.nodbellHome, 'bridge-secret'))).mode & 0o777).toBe(0o600)
  })

  test('does not start on an emptied secret', async () => {
    await writeFile(join(sandbox.nodbellHome, 'bridge-secret'), '\n')
    expect(await start('0').exited).toMatchObject({ code: 1, stderr: expect.stringContaining('bridge-secret') })
  })
})
