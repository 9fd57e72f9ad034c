import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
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
