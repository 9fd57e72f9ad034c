import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { checkNode } from '../../apps/hook-client/src/commands/doctor/client.ts'
import { diagnose, finding, openWorkshop, put, read, withMockModel } from './workshop.ts'

const group = (command: string, more = {}) => ({ hooks: [{ type: 'command', command }], ...more })
const asking = '{ "permissions": { "defaultMode": "default" } }'

test("names what is wrong with anyone's hooks in every scope, runs none of them, and passes the sound ones", async () => {
  const { sandbox, settings, nodbell } = await openWorkshop()
  const script = (name: string, content: string, mode = 0o755) => put(join(sandbox.home, name), content, mode)
  const ran = put(join(sandbox.dir, 'ran'))
  const sound = script('my hooks/sound.sh', `#!/bin/sh\necho ran > ${ran}\n`)
  script('plain.sh', '#!/bin/sh\n', 0o644)
  script('windows.sh', '#!/bin/sh\r\n')
  script('notify.sh', '#!/bin/sh\n# Posts to ntfy.sh/topic\n')
  put(join(sandbox.project, 'check.sh'), '', 0o755)
  const Stop = [
    ...[
      '~/gone.sh',
      '$HOME/plain.sh',
      '~/windows.sh',
      './check.sh',
      'cat | no-such-jq .',
      'sh hooks/a.sh',
      '~/notify.sh',
    ],
    ...[`'${sound}'`, '"$CLAUDE_PROJECT_DIR"/check.sh', 'command -v say && say done', 'cd /tmp && ./a', 'echo done'],
  ].map((command) => group(command))
  const Setup = [{ hooks: [{ type: 'command', command: sound, args: [] }] }]
  put(
    settings,
    JSON.stringify({
      hooks: {
        Stop,
        Setup,
        stop: [],
        PreToolUse: [group('true', { matcher: 'bash' })],
        PreCompact: [{ command: 'true' }],
      },
    }),
  )
  await nodbell(['install'])
  put(
    join(sandbox.project, '.claude/settings.json'),
    JSON.stringify({ disableAllHooks: true, hooks: { Stop: [group('echo done'), group('node -v # nodbell hook')] } }),
  )
  put(join(sandbox.project, '.claude/settings.local.json'), '{\n  // mine\n}')
  script('.profile', 'echo Welcome\n')

  expect(await diagnose(sandbox)).toEqual({
    code: 1,
    troubles: [
      finding('warning', 'shell', 'Welcome'),
      finding('fault', 'settings', 'settings.local.json, line 2, column 3'),
      finding('fault', 'command', 'gone.sh does not exist'),
      finding('fault', 'command', 'plain.sh is not executable'),
      finding('fault', 'command', 'windows.sh has Windows line endings'),
      finding('fault', 'command', './check.sh is relative'),
      finding('fault', 'command', '"no-such-jq" is not on the PATH'),
      finding('fault', 'command', 'hooks/a.sh is relative'),
      finding('warning', 'ntfy', 'nodbell bridge'),
      finding('warning', 'duplicate', `already in ${settings}`),
      finding('fault', 'duplicate', 'rings twice'),
      finding('fault', 'event', 'write "Stop"'),
      finding('fault', 'settings', '"hooks.PreCompact" has the wrong shape'),
      finding('fault', 'matcher', 'write "Bash"'),
      finding('fault', 'disabled', 'disableAllHooks'),
      finding('warning', 'mode', 'auto mode'),
      finding('fault', 'pairing', 'nodbell pair'),
    ],
  })
  expect(read(ran)).toBe('')
})

test('notices missing hooks, an updated or an old agent, a mode that hides prompts and a deleted client', async () => {
  const { sandbox, settings, nodbell, withClaude } = await openWorkshop()
  const troubles = async (options?) => (await diagnose(sandbox, options)).troubles
  put(settings, asking)
  expect(await troubles()).toContainEqual(finding('fault', 'hooks', 'nodbell install'))

  await nodbell(['install'], withClaude('2.1.300'))
  await nodbell(['recipe', 'add', 'guard'])
  expect(await troubles(withClaude('2.1.200'))).toEqual([
    finding('warning', 'mod', ''),
    finding('fault', 'version', 'claude update'),
    finding('fault', 'pairing', ''),
  ])

  put(join(sandbox.project, '.claude/settings.local.json'), asking.replace('"default"', '"bypassPermissions"'))
  rmSync(join(sandbox.nodbellHome, 'bin/nodbell.cjs'))
  expect(await troubles()).toEqual([
    finding('fault', 'client', 'nodbell install'),
    finding('fault', 'hooks', 'nodbell install --scope user'),
    finding('warning', 'mod', 'nodbell install'),
    finding('warning', 'mode', 'bypassPermissions'),
    finding('fault', 'pairing', ''),
  ])
})

test.each([
  [{ permissions: { defaultMode: 'ask' } }, 'fault', '"permissions.defaultMode"'],
  [{ hooks: { Stop: [{ hooks: [{ type: 'command', command: 'true', timeout: '30' }] }] } }, 'fault', 'timeout'],
  [{ model: 4 }, 'fault', 'whole file'],
  [{ permissions: { allow: ['Bash(ls'] } }, 'warning', 'Bash(ls'],
])('passes on what Claude Code itself says of %j', async (content, status, text) => {
  const { sandbox, settings } = await openWorkshop()
  put(settings, JSON.stringify(content))
  expect((await diagnose(sandbox)).troubles).toContainEqual(finding(status, 'settings', text))
})

test('takes a type of notification that it does not know for a doubt, and not for a fault', async () => {
  const { sandbox, settings } = await openWorkshop()
  const matchers = ['worker_permission_prompt|push_notification', 'quota_auto_resume_.*', 'next_years_type']
  put(settings, JSON.stringify({ hooks: { Notification: matchers.map((matcher) => group('true', { matcher })) } }))
  const { troubles } = await diagnose(sandbox)
  expect(troubles.filter(({ check }) => check === 'matcher')).toEqual([
    finding('warning', 'matcher', 'next_years_type'),
  ])
})

test("advises each agent's own way to name a script, and accepts it", async () => {
  const { sandbox, nodbell } = await openWorkshop()
  put(join(sandbox.project, 'h.sh'))
  const hooks = (...commands) => JSON.stringify({ hooks: { SessionEnd: commands.map((command) => group(command)) } })
  const inRepository = '"$(git rev-parse --show-toplevel)"'
  put(
    join(sandbox.home, '.codex/hooks.json'),
    hooks('sh ./h.sh', 'sh "$CLAUDE_PROJECT_DIR"/h.sh', `sh ${inRepository}/h.sh`),
  )
  put(join(sandbox.home, '.gemini/settings.json'), hooks('sh ./h.sh', 'sh "$GEMINI_PROJECT_DIR"/h.sh'))
  await nodbell(['install', '--agent', 'codex', '--agent', 'gemini'])
  expect((await diagnose(sandbox)).troubles.filter(({ check }) => check === 'command')).toEqual([
    finding('fault', 'command', inRepository),
    finding('fault', 'command', 'does not set $CLAUDE_PROJECT_DIR'),
    finding('fault', 'command', '"$GEMINI_PROJECT_DIR"'),
  ])
})

test('reports the files that Codex or Gemini CLI cannot read, though they are JSON', async () => {
  const { sandbox, nodbell } = await openWorkshop()
  for (const agent of ['codex', 'gemini']) put(join(sandbox.bin, agent), '#!/bin/sh\n', 0o755)
  const [codex, gemini] = ['.codex/hooks.json', '.gemini/settings.json'].map((file) => join(sandbox.home, file))
  const hooks = [
    { type: 'Command', command: 'true' },
    { type: 'command', command: 'true', timeout: '30' },
  ]
  put(codex, JSON.stringify({ $schema: 'x', description: 'Mine', hooks: { Stop: [{ hooks }] } }))
  await nodbell(['install', '--agent', 'codex', '--agent', 'gemini'])
  const faults = async () => (await diagnose(sandbox)).troubles.filter(({ check }) => check === 'settings')
  expect(await faults()).toEqual(
    ['"$schema"', '"hooks.Stop.0.hooks.0.type"', '"hooks.Stop.0.hooks.1.timeout"'].map((key) =>
      finding('fault', 'settings', key),
    ),
  )

  put(codex, '{}')
  await nodbell(['install', '--agent', 'codex'])
  const clean = [codex, gemini].map((file) => read(file))
  for (const file of [codex, gemini]) put(file, `\ufeff${read(file)}`)
  expect(await faults()).toEqual(
    [codex, gemini].map((file) => finding('fault', 'settings', `${file} begins with a byte order mark`)),
  )
  await nodbell(['install', '--agent', 'codex', '--agent', 'gemini'])
  expect([codex, gemini].map((file) => read(file))).toEqual(clean)
  put(codex, `\ufeff${read(codex)}`)
  await nodbell(['uninstall'])
  expect(read(codex)).not.toContain('nodbell')
})

test('names a plugin whose hook posts to ntfy, until it is turned off', async () => {
  const { sandbox } = await openWorkshop()
  const file = (path, content) => put(join(sandbox.dir, 'market', path), JSON.stringify(content))
  file('.claude-plugin/marketplace.json', {
    name: 'ours',
    owner: { name: 'us' },
    plugins: [{ name: 'ringer', source: './ringer' }],
  })
  file('ringer/.claude-plugin/plugin.json', { name: 'ringer' })
  file('ringer/hooks/hooks.json', { hooks: { Stop: [group('sh "$CLAUDE_PLUGIN_ROOT/ring.sh"')] } })
  file('ringer/ring.sh', 'It would post to ntfy.sh/topic')
  const plugin = async (...args) =>
    expect((await sandbox.run('claude', ['plugin', ...args], await withMockModel())).code).toBe(0)
  const leftovers = async () => (await diagnose(sandbox)).troubles.filter(({ check }) => check === 'ntfy')
  await plugin('marketplace', 'add', join(sandbox.dir, 'market'))
  await plugin('install', 'ringer@ours')
  expect(await leftovers()).toEqual([finding('warning', 'ntfy', 'claude plugin disable ringer@ours')])
  await plugin('disable', 'ringer@ours')
  expect(await leftovers()).toEqual([])
})

test('accepts the versions of Node that the package does', () => {
  const statuses = ['18.20.0', '20.9.0', '20.19.0', '21.7.0', '22.11.0', '22.12.0', '24.0.0'].map(
    (version) => checkNode(version)[0]?.status,
  )
  expect(statuses).toEqual(['fault', 'fault', 'ok', 'fault', 'fault', 'ok', 'ok'])
})
