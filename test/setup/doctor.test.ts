import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { checkNode } from '../../apps/hook-client/src/commands/doctor/client.ts'
import { diagnose, finding, openWorkshop, put, read } from './workshop.ts'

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
    finding('fault', 'version', 'claude update'),
    finding('fault', 'pairing', ''),
  ])

  put(join(sandbox.project, '.claude/settings.local.json'), asking.replace('"default"', '"bypassPermissions"'))
  rmSync(join(sandbox.nodbellHome, 'bin/nodbell.cjs'))
  expect(await troubles()).toEqual([
    finding('fault', 'client', 'nodbell install'),
    finding('fault', 'hooks', 'nodbell install --scope user'),
    finding('warning', 'mode', 'bypassPermissions'),
    finding('fault', 'pairing', ''),
  ])
})

test('accepts the versions of Node that the package does', () => {
  const statuses = ['18.20.0', '20.9.0', '20.19.0', '21.7.0', '22.11.0', '22.12.0', '24.0.0'].map(
    (version) => checkNode(version)[0]?.status,
  )
  expect(statuses).toEqual(['fault', 'fault', 'ok', 'fault', 'fault', 'ok', 'ok'])
})
