import { expect, test } from 'vitest'
import { isOneTap, maskSecrets, summarize } from '../index.ts'

test.each([
  ['deploy --token abc123 --fast', 'deploy --token ••• --fast'],
  ['deploy --api-key="a b c" now', 'deploy --api-key=••• now'],
  ['deploy --password "cut sho…', 'deploy --password •••'],
  ['DB_PASSWORD=hunter2 STRIPE_KEY=abc make', 'DB_PASSWORD=••• STRIPE_KEY=••• make'],
  ['{"clientSecret":"abc","name":"shop"}', '{"clientSecret":•••,"name":"shop"}'],
  ['password: hunter2', 'password: •••'],
  ['psql postgres://app:p@ss@db/shop', 'psql postgres://app:•••@db/shop'],
  ['curl -H "Authorization: Bearer abc" example.com', 'curl -H "Authorization: Bearer •••" example.com'],
  ['curl -u me:hunter2 example.com?key=abc&page=2', 'curl -u me:••• example.com?key=•••&page=2'],
  ['mysql -u root -phunter2 shop', 'mysql -u root -p••• shop'],
  [`echo ghp_${'a1'.repeat(18)} | gh auth login`, 'echo ghp_••• | gh auth login'],
  [`-----BEGIN ${'PRIVATE'} KEY-----\nabc\ndef`, `-----BEGIN ${'PRIVATE'} KEY-----\n•••`],
])('%j is masked', (text, masked) => expect(maskSecrets(text)).toBe(masked))

test.each([
  'git show 2f1e0d9c8b7a69584736251403f2e1d0c9b8a796',
  'deploy --token "$TOKEN" --max-tokens 100',
  'curl -H "Authorization: Bearer $TOKEN" https://example.com:8443/a',
  'docker login --password-stdin',
  'mkdir -p build && pip install sk-learn-extensions',
  'The token has expired, so I asked for a new password.',
  'npm_config_registry_url_for_tests',
])('%j is left alone', (text) => expect(maskSecrets(text)).toBe(text))

test('a masked preview is never one-tap, and its title is masked too', () => {
  const command = (command) => ({ subject: { kind: 'command', command, directory: '/srv' } })
  expect(isOneTap(command('deploy --fast'), '/srv')).toBe(true)
  expect(isOneTap(command('deploy --token abc'), '/srv')).toBe(false)
  expect(summarize({ kind: 'message', title: 'deploy --token abc: done', text: 'TOKEN=abc' })).toEqual({
    title: 'deploy --token ••• done',
    text: 'TOKEN=•••',
  })
})

test.each(['curl ', '-', 'sk-', '://', 'token', 'login '])('100 KB of %j is masked without a stall', (unit) => {
  const started = process.cpuUsage()
  maskSecrets(unit.repeat(100_000 / unit.length))
  expect(process.cpuUsage(started).user).toBeLessThan(1_000_000)
})
