import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { testSandbox } from '../hook/desk.ts'

async function withConfig(text) {
  const sandbox = await testSandbox()
  const file = join(sandbox.nodbellHome, 'config.json')
  mkdirSync(sandbox.nodbellHome)
  writeFileSync(file, text)
  return { file, config: (...args) => sandbox.nodbell(['config', ...args]) }
}

test.each([
  '{"deny-after":"10m"}',
  '\ufeff{\r\n\t"deny-after": "10m"\r\n}\r\n',
  '{ // while I sleep\n "Deny_After": " 10 MIN ", }',
  '{"deny-after": 600}',
])('%j is read as ten minutes', async (text) => {
  expect((await (await withConfig(text)).config('get', 'deny-after')).stdout).toBe('10m\n')
})

test.each([
  ['{\n"replies": off\n}', 'line 2'],
  ['{"replys": "off"}', 'no setting "replys"'],
  ['{"typing": "3h"}', '0s to 2m'],
  [Buffer.from('\ufeff{}', 'utf16le'), 'UTF-8'],
])('%j is refused with its cause', async (text, cause) => {
  expect(await (await withConfig(text)).config()).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) })
})

test('set and unset keep comments, and a bad value changes nothing', async () => {
  const { file, config } = await withConfig('// mine\n{\n  "Replies": "off"\n}\n')
  expect((await config('set', 'replies', 'ON')).stdout).toBe('replies: on\n')
  expect((await config('set', 'deny-after', 'soon')).code).toBe(1)
  expect(readFileSync(file, 'utf8')).toBe('// mine\n{\n  "Replies": "on"\n}\n')
  await config('set', 'typing', '5')
  expect((await config('unset', 'typing')).stdout).toBe('typing: 30s\n')
})

test('set writes through a link and keeps the mode, and several at once all count', async () => {
  const { file, config } = await withConfig('{}')
  const real = `${file}.dotfiles`
  renameSync(file, real)
  chmodSync(real, 0o664)
  symlinkSync(real, file)
  const wanted = { typing: '5s', desktop: 'off', 'deny-after': '1m', 'wait-unattended': 'on' }
  await Promise.all(Object.entries(wanted).map((setting) => config('set', ...setting)))
  expect(JSON.parse(readFileSync(real, 'utf8'))).toEqual(wanted)
  expect([lstatSync(file).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([true, 0o664])
})

test('set takes effect on a setting that is written twice, and spares a comment in another encoding', async () => {
  const twice = await withConfig('{ "typing": "1s", "typing": "2s", "Typing": "3s" }')
  expect((await twice.config('set', 'typing', '9s')).stdout).toBe('typing: 9s\n')
  const latin = Buffer.from('// café\n{}', 'latin1')
  const { file, config } = await withConfig(latin)
  expect((await config('set', 'typing', '9s')).stderr).toContain('UTF-8')
  expect(readFileSync(file)).toEqual(latin)
})
