import { appendFileSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, describe, expect, test } from 'vitest'
import { fits } from '#protocol'
import { codex } from './adapter.ts'
import { codexTranscript } from './feed.ts'
import { patchBody } from './patch.ts'

const root = realpathSync(mkdtempSync(join(tmpdir(), 'nodbell-codex-')))
afterAll(() => rmSync(root, { recursive: true }))
writeFileSync(join(root, 'old.txt'), 'bye\n')

const captured = (name) => JSON.parse(readFileSync(`test/fixtures/codex/${name}.json`, 'utf8'))
async function occasion(name, changes = {}) {
  const read = await codex.read({ ...captured(name), ...changes }, {}, process.pid)
  return read?.type === 'deferred' ? read.resolve({ origin: read.origin }) : read
}

/** Returns its path, and a function that adds a row to it. */
function transcript(settings = {}) {
  const path = join(mkdtempSync(join(root, 'session-')), 'rollout.jsonl')
  const add = (type, payload) => appendFileSync(path, `${JSON.stringify({ type, payload })}\n`)
  add('session_meta', { cwd: root })
  add('turn_context', { approval_policy: 'on-request', approvals_reviewer: 'user', ...settings })
  return [path, add]
}

/** The request to run `touch x`, after calls of it with these further arguments. */
function requestAfter(calls, settings) {
  const [transcript_path, add] = transcript(settings)
  for (const [index, more] of calls.entries()) {
    const call = { type: 'function_call', call_id: `${index}`, arguments: JSON.stringify({ cmd: 'touch x', ...more }) }
    add('response_item', call)
  }
  return occasion('PermissionRequest.Bash', { transcript_path })
}

const card = (...lines) => patchBody(['*** Begin Patch', ...lines, '*** End Patch'].join('\n'), root, root)

test.each([
  ['UserPromptSubmit', { type: 'prompted', prompt: 'Do task 1.' }],
  ['Stop', { type: 'stopped', message: 'Hi' }],
  ['Interrupt', { type: 'interrupted' }],
  ['SessionEnd', { type: 'closed' }],
  ['PreToolUse.request_user_input', { type: 'prompt', body: { subject: { kind: 'questions' } } }],
  ['PermissionRequest.Bash', { type: 'request', hidesPrompt: true, body: { subject: { command: 'touch x' } } }],
  ['PermissionRequest.mcp', { type: 'request', body: { subject: { target: 'shop', arguments: { order: '7' } } } }],
  ['PermissionRequest.apply_patch', { body: { subject: { kind: 'file', path: 'a.txt' }, flags: ['unreadable'] } }],
])('%s is read without its transcript', async (name, wanted) => {
  expect(await occasion(name)).toMatchObject({ ...wanted, origin: { agent: 'Codex CLI' } })
})

test("a subagent's turn is no news, and its request names it", async () => {
  const subagent = { agent_id: 'id', agent_type: 'explorer' }
  expect(await occasion('UserPromptSubmit', subagent)).toBeUndefined()
  expect((await occasion('PermissionRequest.Bash', subagent)).subagent).toBe('explorer')
})

test('an edited command is never passed on as a plain allow', async () => {
  const { output } = await occasion('PermissionRequest.Bash')
  expect(() => output({ kind: 'allow', command: 'touch y' })).toThrow()
})

test("the project is the conversation's directory, and the prompt ends with its own call", async () => {
  const [transcript_path, add] = transcript()
  add('response_item', { type: 'message', content: 'long ago '.repeat(200_000) })
  for (const cmd of ['ls', 'touch x'])
    add('response_item', { type: 'function_call', call_id: cmd, arguments: JSON.stringify({ cmd }) })
  const { origin, body, look } = await occasion('PermissionRequest.Bash', { transcript_path, cwd: '/etc' })
  expect([origin.root, body.subject.directory]).toEqual([root, '/etc'])
  expect(body.flags).toEqual([])
  add('response_item', { type: 'function_call_output', call_id: 'ls' })
  expect(look('showing')).toBe('unknown')
  add('response_item', { type: 'function_call_output', call_id: 'touch x' })
  expect(look('showing')).toBe('ended')
})

test.each([
  ['no call', [], 'arguments'],
  ['two calls that differ in their shell', [{ shell: '/bin/sh' }, {}], 'arguments'],
  ['two calls that differ in their permissions', [{}, { additional_permissions: { network: {} } }], 'arguments'],
  ['two calls that are alike', [{ shell: '/bin/sh' }, { shell: '/bin/sh' }], undefined],
])('a command that fits %s says whether it is whole', async (_, calls, incomplete) => {
  const { body } = await requestAfter(calls)
  expect(body.incomplete).toBe(incomplete)
  expect(fits(body, { kind: 'allow' })).toBe(!incomplete)
  if (!incomplete) expect(body.extra).toEqual({ shell: '/bin/sh' })
})

test.each([
  ['asks for it', [{ sandbox_permissions: 'require_escalated' }], {}, ['unsandboxed']],
  ['may be the one that asks for it', [{}, { sandbox_permissions: 'require_escalated' }], {}, ['unsandboxed']],
  ['is not found', [], {}, ['unsandboxed']],
  ['would be tried again without asking', [{}], { approval_policy: 'untrusted' }, ['unsandboxed']],
  ['is asked about for another reason', [{}], {}, []],
])('whether a command leaves the sandbox is flagged when it %s', async (_, calls, settings, flags) => {
  expect((await requestAfter(calls, settings)).body.flags).toEqual(flags)
})

test('a number that JSON rounds cannot be allowed', async () => {
  const { body } = await occasion('PermissionRequest.mcp', { tool_input: { order: 2 ** 60 } })
  expect(body.incomplete).toBe('number')
})

test.each([
  [{ sandbox_policy: { type: 'read-only' } }, 'default'],
  [{ sandbox_policy: { type: 'workspace-write' } }, 'acceptEdits'],
  [{ sandbox_policy: { type: 'danger-full-access' } }, 'bypassPermissions'],
  [{ approval_policy: 'never' }, 'bypassPermissions'],
  [{ approvals_reviewer: 'auto_review' }, 'auto'],
  [{ collaboration_mode: { mode: 'plan' } }, 'plan'],
])('the feed says who decides under %j', async (settings, mode) => {
  const [path] = transcript(settings)
  expect((await codexTranscript(path).follow(() => {}, AbortSignal.abort())).usage.mode).toBe(mode)
})

describe('a patch', () => {
  test('of several files names each, and shows what a deletion loses', async () => {
    const { subject } = await patchBody(
      captured('PermissionRequest.apply_patch.several').tool_input.command,
      root,
      root,
    )
    expect(JSON.parse(JSON.stringify(subject).replaceAll(`${root}/`, ''))).toEqual({
      kind: 'file',
      action: 'edit',
      path: 'n.txt, old.txt, a.txt, b.txt',
      diff: [
        '@@ Create n.txt\n@@ -1,0 +1,1 @@\n+hello',
        '@@ Delete old.txt\n@@ -1,1 +1,0 @@\n-bye',
        '@@ Move a.txt to b.txt\n@@ one\n-2\n+two',
      ].join('\n'),
    })
  })

  test('that adds a file which exists is shown as overwriting it', async () => {
    const { subject } = await card('*** Add File: old.txt', '+hello')
    expect(subject).toMatchObject({ action: 'overwrite', diff: expect.stringContaining('-bye\n+hello') })
  })

  test('that moves a file onto another shows what that one loses', async () => {
    const { subject } = await card('*** Update File: a.txt', '*** Move to: old.txt', '-a', '+b')
    expect(subject.diff).toContain(`@@ Overwrite ${root}/old.txt\n@@ -1,1 +1,0 @@\n-bye`)
  })

  test.each([
    [['*** Add File: big.txt', '+small']],
    [['*** Delete File: big.txt']],
    [['*** Update File: old.txt', '*** Move to: big.txt']],
    [['*** Add File: new.txt', '+new', '*** Delete File: big.txt']],
  ])('that loses a file too large to show cannot be allowed: %j', async (lines) => {
    writeFileSync(join(root, 'big.txt'), 'line\n'.repeat(1_000_000))
    expect((await card(...lines)).incomplete).toBe('old_content')
  })

  test('is flagged for any of its paths, also the one that a file moves to', async () => {
    const { flags } = await card('*** Add File: .env', '+A=1', '*** Update File: old.txt', '*** Move to: ../out.txt')
    expect(flags).toEqual(['secrets', 'outside_project'])
  })

  test.each([
    ['an indented header', ['*** Update File: a.txt', '-a', ' *** Delete File: b.txt']],
    ['an unknown header', ['*** Environment ID: remote', '*** Add File: a.txt', '+a']],
    ['an unmarked line', ['*** Add File: a.txt', 'a']],
    ['no file', []],
  ])('with %s is shown as it is, and flagged', async (_, lines) => {
    expect(await card(...lines)).toMatchObject({
      subject: { kind: 'tool', arguments: { patch: expect.stringContaining(lines.join('\n')) } },
      flags: ['unreadable'],
    })
  })
})
