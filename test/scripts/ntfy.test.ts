// The same requests go to the bridge and to a real ntfy server, and must get the same answers.
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { aliases } from '../../apps/hook-client/src/commands/bridge/parameters.ts'
import { createBridge } from '../../apps/hook-client/src/commands/bridge/server.ts'
import { freePort, type Listening, listen } from '../rigs/listen.ts'
import { missing, program } from '../rigs/programs.ts'
import { createSandbox, type Sandbox } from '../rigs/sandbox.ts'
import { until } from '../rigs/until.ts'

describe.skipIf(missing('ntfy', 'curl'))('beside a real ntfy server', () => {
  let sandbox: Sandbox
  let bridge: Listening
  let urls: { ours: string; theirs: string }

  beforeAll(async () => {
    sandbox = await createSandbox()
    bridge = await listen(createBridge({ secret: 'secret', forward: async () => {}, onRefusal: () => {} }))
    const address = `127.0.0.1:${await freePort()}`
    const settings = ['--config', '/dev/null', '--listen-http', address, '--visitor-request-limit-burst', '10000']
    sandbox.start(program('ntfy'), ['serve', ...settings], { env: { NTFY_CONFIG_FILE: '/dev/null' } })
    urls = { ours: `${bridge.origin}/secret`, theirs: `http://${address}` }
    await until('ntfy to listen', () => fetch(`${urls.theirs}/v1/health`).catch(() => false))
  })
  afterAll(() => Promise.all([sandbox.stop(), bridge.stop()]))

  /** Without what must differ: ids, times, and the wording of an error. */
  const comparable = (output: string) =>
    output
      .replace(/"id":"\w{12}","time":\d+/g, 'STAMP')
      .replace(/"expires":\d+/g, 'EXPIRES')
      .replace(/,"error":.*/g, '}')
      .replace(/"id":"\w{12}",("sequence_id":"\w+"),"time":\d+/g, 'STAMP,$1')

  /** URL in an argument stands for each server's own. Resolves to the bridge's answer. */
  async function expectSame(name: 'curl' | 'ntfy', args: string[]) {
    const [ours, theirs] = await Promise.all(
      [urls.ours, urls.theirs].map(async (url) => {
        const { code, stdout } = await sandbox.run(
          program(name),
          args.map((word) => word.replace(/^URL/, url)),
        )
        return { code, output: comparable(stdout) }
      }),
    )
    expect(ours).toEqual(theirs)
    return ours?.output
  }
  const curl = (...args: string[]) => expectSame('curl', ['-sg', '-w', '%{http_code} %{content_type}', ...args])

  test.each([
    [['-d', 'Backup done 😀', 'URL/a']],
    [['-X', 'PUT', '--data-binary', ' two\nlines \n', 'URL/a']],
    [['-X', 'POST', 'URL/a']],
    [['URL/a/trigger']],
    [['URL/a/send?message=Webhook+triggered&priority=high&tags=warning,skull']],
    [['URL/a/publish?m=a%5Cnb&t=%E6%97%A5%E6%9C%AC&click=https://example.com/?x=1']],
    [['URL/a/publish?m=日本語&title=Café']],
    [['-H', 'Title: ビルド完了 🎉', '-H', 'Tags: 成功, b,,c', '-d', 'x', 'URL/a']],
    [['-H', 'Title: =?UTF-8?B?8J+HqfCfh6o=?=', '-H', 'Tags: =?UTF-8?Q?=C3=84pfel?=,b', '-d', 'x', 'URL/a']],
    [['-H', 'Title: a =?ISO-8859-1?Q?caf=E9_au?= =?UTF-8?Q?_lait?= b', '-d', 'x', 'URL/a']],
    [['-H', 'Title: =?UTF-8?X?broken?=', '-d', 'x', 'URL/a']],
    [['-H', 'Title: first', '-H', 'Title: second', '-H', 'M: header', '-d', 'body', 'URL/a?title=query']],
    [['-H', 'Message: one\\ntwo', '-X', 'POST', 'URL/a']],
    [['-H', 'Priority: u=3, i', '-d', 'x', 'URL/a?p=URGENT']],
    [['-H', 'Content-Type: text/markdown', '-d', '**x**', 'URL/a']],
    [['-H', 'Cache: no', '-H', 'Firebase: no', '-H', 'Authorization: Bearer tk_x', '-d', 'x', 'URL/a']],
    [['-H', 'Attach: https://example.com/a/flower.jpg', '-X', 'POST', 'URL/a']],
    [['-H', 'Attach: https://example.com', '-H', 'Icon: https://example.com/i.png', '-d', 'x', 'URL/a']],
    [['-d', 'x', 'URL/a/download']],
    [['-d', '{"topic":"a"}', 'URL']],
    [['-d', '{"topic":"a","message":"C:\\\\new","title":"題","tags":["x","y"],"priority":4,"markdown":true}', 'URL/']],
    [['-d', '{"topic":"a","click":"https://example.com","priority":0,"title":null,"other":1}', 'URL']],
    [['-d', '{"topic":"a","attach":"https://example.com/f","filename":"disk.jpg","cache":"no"}', 'URL']],
    [['URL/a/auth']],
    [['URL/v1/health']],
  ])('%j is accepted alike', async (args) => {
    expect(await curl(...args)).toMatch(/\n200 /)
  })

  test.each([
    [['-H', 'Priority: 9', '-d', 'x', 'URL/a']],
    [['-H', 'Email: someone@example.com', '-d', 'x', 'URL/a']],
    [['-H', 'Call: yes', '-d', 'x', 'URL/a']],
    [['-H', 'Delay: whenever', '-d', 'x', 'URL/a']],
    [['-H', 'Attach: a.txt', '-d', 'x', 'URL/a']],
    [['-H', 'Icon: a.png', '-d', 'x', 'URL/a']],
    [['-d', 'not json', 'URL']],
    [['-d', '{"topic":"a","tags":"x"}', 'URL']],
    [['-d', '{"message":"x"}', 'URL']],
    [['-d', 'x', 'URL/no.dots']],
    [['-d', 'x', `URL/${'a'.repeat(65)}`]],
    [['URL/a/json?poll=1&since=yesterday']],
    [['URL/a/json?poll=1&p=loud']],
    [['URL/a/ws']],
  ])('%j is refused alike', async (args) => {
    expect(await curl(...args)).toMatch(/\n40\d /)
  })

  test('every name of every parameter means the same, as a header and in the query', async () => {
    const link = 'https://example.com/a'
    const values = { priority: 'low', markdown: 'yes', cache: 'no', click: link, icon: link, attach: link }
    const { actions, template, unifiedpush, poll, since, id, filename, ...published } = aliases
    const requests = Object.entries(published).flatMap(([parameter, names]) => {
      const value = { ...values, content_type: 'text/markdown', email: 'someone@example.com' }[parameter] ?? 'word'
      return names.flatMap((name) => [
        ['--next', '-s', '-H', `${name}: ${value}`, 'URL/names/publish'],
        ['--next', '-s', `URL/names/publish?${name}=${value}`],
      ])
    })
    expect((await expectSame('curl', requests.flat().slice(1)))?.trim().split('\n')).toHaveLength(requests.length)
  })

  describe('polling', () => {
    beforeAll(async () => {
      await curl('-H', 'Tags: disk,error', '-H', 'Priority: 5', '-H', 'Title: Full', '-d', 'one\nline', 'URL/p')
      await curl('-H', 'Tags: disk', '-d', 'two', 'URL/p')
      await curl('-H', 'Cache: no', '-d', 'never', 'URL/p')
      await curl('-d', 'three', 'URL/p')
    })

    test.each([
      ['p/json?poll=1', 3],
      ['p/json?poll=1&since=all', 3],
      ['p/json?po=yes&si=1h30m', 3],
      ['p/json?poll=1&since=1700000000', 3],
      ['p/json?poll=1&since=9999999999', 0],
      ['p/json?poll=1&since=latest', 1],
      ['p/json?poll=1&since=none', 0],
      ['p/json?poll=1&since=unknownId012', 3],
      ['p/json?poll=1&tags=error,disk', 1],
      ['p/json?poll=1&p=default,low', 2],
      ['p/json?poll=1&title=Full', 1],
      ['p/json?poll=1&m=two&sched=1', 1],
      ['p,empty/json?poll=1', 3],
      ['empty/json?poll=1', 0],
      ['p/raw?poll=1', 3],
      ['p/sse?poll=1', 3],
    ])('%s gives the same %i', async (path, count) => {
      expect((await curl(`URL/${path}`))?.match(/.\n/g) ?? []).toHaveLength(count)
    })

    test("a message's id selects it, or those after it", async () => {
      for (const url of Object.values(urls)) {
        const poll = async (rest: string) => (await fetch(`${url}/p/${rest}&poll=1`)).text()
        const { id } = JSON.parse(await poll('json?m=two'))
        expect([await poll(`raw?id=${id}`), await poll(`raw?since=${id}`)]).toEqual(['two\n', 'three\n'])
      }
    })
  })

  test('a subscriber that stays gets the same stream', async () => {
    const streams = Object.values(urls).map((url) => sandbox.start(program('curl'), ['-sN', `${url}/live/sse?p=4`]))
    await Promise.all(streams.map((stream) => stream.waitFor('event: open')))
    await curl('-d', 'filtered', 'URL/live')
    await curl('-d', 'passed', 'URL/live?p=4')
    await Promise.all(streams.map((stream) => stream.waitFor(/passed.*\n\n/)))
    const [ours, theirs] = streams.map(({ stdout }) => comparable(stdout))
    expect(ours).toBe(theirs)
  })

  test("ntfy's own command publishes and polls", async () => {
    const flags = ['-t', 'ビルド', '-p', 'high', '-T', 'a,b', '-U', 'https://example.com', '--md']
    expect(await expectSame('ntfy', ['publish', ...flags, 'URL/cli', 'All', 'done'])).toContain('All done')
    expect(await expectSame('ntfy', ['subscribe', '--poll', 'URL/cli'])).toContain('ビルド')
  })
})
