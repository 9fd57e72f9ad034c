import { appendFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import fc from 'fast-check'
import * as v from 'valibot'
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { Body, fits } from '#protocol'
import { payload, payloadNames } from '../../../../../test/rigs/payloads.ts'
import { Problem } from '../../system/problem.ts'
import { claude } from './adapter.ts'

const dir = mkdtempSync(join(tmpdir(), 'adapter-'))
const env = { CLAUDE_CONFIG_DIR: dir, CLAUDE_PID: '7', CLAUDE_CODE_SESSION_ATTENDED: '1' }
afterAll(() => rmSync(dir, { recursive: true }))

const read = (json, env) => claude.read(json, env, 1)
const request = (name, changes) => read(payload(`PermissionRequest.${name}`, changes), env)
const verdict = (occasion, decision) => JSON.parse(occasion.output(decision).stdout).hookSpecificOutput.decision

describe('the card of a tool call', () => {
  test('has every argument of a command, and flags one that leaves the sandbox', async () => {
    const tool_input = {
      command: 'rm -r\u200b x',
      timeout: 5,
      run_in_background: false,
      dangerouslyDisableSandbox: true,
    }
    const { body } = await request('Bash', { tool_input })
    expect(body.extra).toEqual({ timeout: 5, run_in_background: false, dangerouslyDisableSandbox: true })
    expect(body.flags).toEqual(expect.arrayContaining(['hidden_characters', 'unsandboxed']))
  })

  test('has a diff against the file, in which "$&" is only text', async () => {
    const file_path = join(dir, 'a.txt')
    writeFileSync(file_path, 'one\nalpha\ntwo\nalpha\n')
    const { body } = await request('Edit', {
      tool_input: { file_path, old_string: 'alpha', new_string: '$&', replace_all: true },
    })
    expect(body.subject.diff).toBe('@@ -1,4 +1,4 @@\n one\n-alpha\n+$&\n two\n-alpha\n+$&')
    expect(body).toMatchObject({ flags: ['outside_project'], extra: { replace_all: true } })
  })

  test('shows every place that is replaced in a file with Windows line endings', async () => {
    const file_path = join(dir, 'crlf.txt')
    writeFileSync(file_path, `${'old\r\nline\r\n'.repeat(4)}old\nline\n`)
    const tool_input = { file_path, old_string: 'old\nline', new_string: 'new\nline', replace_all: true }
    const { body } = await request('Edit', { tool_input })
    expect([body.subject.diff.match(/^-old$/gm).length, body.incomplete]).toEqual([5, undefined])
  })

  test('has no Allow where it cannot be the whole request, and says why', async () => {
    const file_path = join(dir, 'large.txt')
    writeFileSync(file_path, 'line\n'.repeat(1_000_000))
    const question = { question: 'Which?', options: [{ label: 'This' }] }
    const requests = await Promise.all([
      request('Write', { tool_input: { file_path, content: 'one\ntwo\n' } }),
      request('Edit', { tool_input: { file_path, old_string: 'line', new_string: 'row', replace_all: true } }),
      request('AskUserQuestion', { tool_input: { questions: [question, question] } }),
      request('mcp', { tool_input: JSON.parse('{"order": {"id": 1234567890123456789}}') }),
    ])
    expect(requests.map(({ body }) => body.incomplete)).toEqual(['old_content', 'places', 'same_questions', 'number'])
    expect(requests.filter(({ body }) => fits(body, { kind: 'allow' }) || !fits(body, { kind: 'deny' }))).toEqual([])
  })

  test('is made for a form with a default of null, and one with a field that cannot be filled says so', async () => {
    const form = (field) => read(payload('Elicitation', { requested_schema: { properties: { field } } }), env)
    expect(await form({ type: 'string', default: null, title: null })).toMatchObject({
      type: 'request',
      body: { subject: { fields: [{ name: 'field', type: 'string' }] } },
    })
    expect(await form({ type: 'object' })).toMatchObject({ type: 'prompt', body: { incomplete: 'fields' } })
  })

  test('has the replaced text alone for a file that is not there, and all of a new file', async () => {
    expect((await request('Edit')).body.subject.diff).toBe('@@ -1,1 +1,1 @@\n-alpha\n+alpha beta')
    expect((await request('Write')).body.subject).toMatchObject({
      action: 'create',
      diff: expect.stringMatching(/@@\n\+hello$/),
    })
  })

  test.each([
    ['WebFetch', 'docs.example.invalid'],
    ['mcp', 'demo'],
    ['Read', '/home/user/other/l.sh'],
  ])('of %s names what it reaches, with every argument', async (name, target) => {
    expect((await request(name)).body.subject).toMatchObject({
      kind: 'tool',
      target,
      arguments: payload(`PermissionRequest.${name}`).tool_input,
    })
  })

  test('is a plain list of arguments when a known tool has changed its shape', async () => {
    expect((await request('Bash', { tool_input: { argv: ['ls'] } })).body.subject).toMatchObject({
      kind: 'tool',
      arguments: { argv: ['ls'] },
    })
  })

  test('offers each standing rule exactly, and none that it cannot show', async () => {
    const [known] = payload('PermissionRequest.Bash.addRules').permission_suggestions
    const occasion = await request('Bash', {
      permission_suggestions: [{ type: 'replaceRules' }, { ...known, until: 'never' }, known],
    })
    expect(occasion.body.rules).toEqual([
      { effect: 'allow', text: 'Bash(git init *)', savedIn: '.claude/settings.local.json' },
    ])
    expect(verdict(occasion, { kind: 'allow', rules: [0] })).toEqual({ behavior: 'allow', updatedPermissions: [known] })
  })
})

describe('looking at the terminal', () => {
  function transcript(name, ...calls) {
    const path = join(dir, `${name}.jsonl`)
    const add = (content) => appendFileSync(path, `${JSON.stringify({ type: 'user', message: { content } })}\n`)
    for (const [id, tool] of calls)
      add([{ type: 'tool_use', id, name: tool, input: payload(`PermissionRequest.${tool}`).tool_input }])
    return { path, end: (id) => add([{ type: 'tool_result', tool_use_id: id }]) }
  }

  test('tells a command from an identical one that came before and one that comes after', async () => {
    const { path, end } = transcript('serial', ['before', 'Bash'], ['this', 'Bash'], ['after', 'Bash'])
    end('before')
    const { look } = await request('Bash', { transcript_path: path })
    expect(look('showing')).toBe('open')
    end('this')
    expect(look('showing')).toBe('ended')
  })

  function status(value) {
    mkdirSync(join(dir, 'sessions'), { recursive: true })
    writeFileSync(join(dir, 'sessions/7.json'), JSON.stringify({ status: value }))
    onTestFinished(() => rmSync(join(dir, 'sessions'), { recursive: true, force: true }))
  }

  test.each(['Bash', 'ExitPlanMode'])(
    'does not take an earlier, identical %s for the end of one that shows and is not written yet',
    async (tool) => {
      const { path, end } = transcript(`repeated-${tool}`, ['before', tool])
      end('before')
      const permission_suggestions = [{ type: 'setMode', mode: 'acceptEdits', destination: 'session' }]
      const { look } = await request(tool, { transcript_path: path, permission_suggestions })
      const later = process.hrtime.bigint() + 60_000_000_000n
      const clock = vi.spyOn(process.hrtime, 'bigint').mockReturnValue(later)
      onTestFinished(() => clock.mockRestore())
      expect(['waiting', 'busy'].map((value) => status(value) ?? look('showing'))).toEqual(['unknown', 'ended'])
    },
  )

  test('knows a call to be open while a dialog shows and the call is not written yet, so that it can be stopped', async () => {
    const { look } = await request('Bash', { transcript_path: transcript('late', ['other', 'Read']).path })
    expect(['busy', 'waiting'].map((value) => status(value) ?? look('showing'))).toEqual(['unknown', 'open'])
    expect(look('hidden')).toBe('unknown')
  })

  test('does not guess which of two identical calls that ask side by side has ended', async () => {
    const { path, end } = transcript('parallel', ['one', 'Read'], ['two', 'Read'])
    const { look } = await request('Read', { transcript_path: path })
    expect([look('showing'), end('one') ?? look('showing'), end('two') ?? look('showing')]).toEqual([
      'open',
      'unknown',
      'ended',
    ])
  })

  test("takes the end of a dialog for its own, unless its own is hidden behind another's", async () => {
    const [showing, hidden] = [await request('Bash'), await request('Bash.subagent')]
    const looks = (value) => status(value) ?? [showing.look('showing'), hidden.look('hidden')]
    expect(['busy', 'waiting', 'busy'].map(looks)).toEqual([
      ['unknown', 'unknown'],
      ['unknown', 'unknown'],
      ['ended', 'unknown'],
    ])
  })
})

test.each([
  ['worker_permission_prompt', { type: 'prompt', body: { subject: { kind: 'attention' } } }],
  ['quota_auto_resume_stale', { type: 'prompt', body: { subject: { kind: 'attention' } } }],
  ['quota_auto_resume_disabled', { type: 'prompt', body: { subject: { kind: 'attention' } } }],
  ['quota_auto_resume_fired', { type: 'notice', urgency: 'none' }],
  ['push_notification', { type: 'notice', urgency: 'normal', body: { subject: { kind: 'message' } } }],
])('a notification of the type %s is taken for what it is', async (notification_type, occasion) => {
  expect(await read(payload('Notification.idle_prompt', { notification_type }), env)).toMatchObject(occasion)
})

test('any field of any event can be anything, and gives a valid body or a named problem', async () => {
  const fields = [
    'tool_name',
    'tool_input',
    'permission_suggestions',
    'requested_schema',
    'message',
    'background_tasks',
    'prompt',
    'cwd',
  ]
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...payloadNames),
      fc.constantFrom(...fields),
      fc.jsonValue(),
      async (name, field, value) => {
        const occasion = await read(payload(name, { [field]: value }), env).catch(
          (error) => expect(error).toBeInstanceOf(Problem) && undefined,
        )
        if (occasion?.body) v.parse(Body, occasion.body)
      },
    ),
    { seed: 6, numRuns: 1000 },
  )
})
