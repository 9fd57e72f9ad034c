import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { limits } from '#protocol'
import { payload } from '../rigs/payloads.ts'
import { testSandbox } from './desk.ts'

const json = (name, changes) => JSON.stringify(payload(name, changes))
const silence = { code: 0, signal: null, stdout: '', stderr: '' }

test.each([
  ['nothing', [], '', 'no input'],
  ['broken JSON', [], '{"session_id":', 'not JSON'],
  ['JSON of another shape', [], '[1]', 'no usable'],
  ['a request with no tool', [], json('PermissionRequest.Bash', { tool_name: undefined }), '"tool_name"'],
  ['an unknown event', [], json('Stop', { hook_event_name: 'Teleport' }), '"Teleport"'],
  ['input at the limit', [], json('Stop').padEnd(limits.hookInputBytes), 'not paired'],
  ['input past the limit', [], json('Stop').padEnd(limits.hookInputBytes + 1), 'larger than'],
  ['an unknown option', ['--frobnicate'], json('Stop'), '--frobnicate'],
  ['an unknown agent', ['--agent', 'constructor'], json('Stop'), 'no adapter'],
  ['a request on a machine that is not paired', [], `\ufeff${json('PermissionRequest.Bash')}\r\n`, 'not paired'],
])('given %s, the hook prints nothing, exits 0 and logs the cause', async (_, args, input, cause) => {
  const sandbox = await testSandbox()
  expect(await sandbox.nodbell(['hook', ...args], { input })).toEqual(silence)
  expect((await sandbox.nodbell(['log'])).stdout).toContain(cause)
})

test('a damaged pairing decides nothing, and is never replaced', async () => {
  const sandbox = await testSandbox()
  const file = join(sandbox.nodbellHome, 'machine.json')
  mkdirSync(sandbox.nodbellHome)
  writeFileSync(file, '{"format":1,')
  expect(await sandbox.nodbell(['hook'], { input: json('PermissionRequest.Bash') })).toEqual(silence)
  expect(await sandbox.nodbell(['pair', 'http://127.0.0.1:9'], { input: 'y\n' })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('is damaged'),
  })
  expect(readFileSync(file, 'utf8')).toBe('{"format":1,')
})

test('the log holds nothing that the agent said', async () => {
  const sandbox = await testSandbox()
  await sandbox.nodbell(['hook'], { input: json('PermissionRequest.Bash', { tool_input: 'hunter2' }) })
  await sandbox.nodbell(['hook'], { input: '{"command": hunter2}' })
  const { stdout } = await sandbox.nodbell(['log'])
  expect(stdout.trim().split('\n')).toHaveLength(2)
  expect(stdout).not.toContain('hunter2')
})
