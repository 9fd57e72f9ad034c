import { expect, test } from 'vitest'
import type { Body } from '#protocol'
import { commandBody, draftOf } from '../../../../test/rigs/members.ts'
import { bannerOf, buttonsOf } from './banner.ts'
import { screenOf } from './desktop.ts'

const ssh = { SSH_CONNECTION: '192.0.2.1 50000 192.0.2.2 22', DBUS_SESSION_BUS_ADDRESS: 'unix:path=/run/user/1000/bus' }

test.each([
  ['linux', {}, undefined],
  ['linux', ssh, undefined],
  ['linux', { ...ssh, DISPLAY: 'localhost:10.0' }, undefined],
  ['linux', { DISPLAY: ':0' }, 'linux'],
  ['linux', { WAYLAND_DISPLAY: 'wayland-0' }, 'linux'],
  ['linux', { WSL_DISTRO_NAME: 'Debian', DISPLAY: ':0' }, 'wsl'],
  ['linux', { ...ssh, WSL_DISTRO_NAME: 'Debian' }, undefined],
  ['darwin', {}, 'macos'],
  ['darwin', ssh, undefined],
] as const)('on %s with %j, the screen is %s', (platform, env, screen) => {
  expect(screenOf(platform, env)).toBe(screen)
})

const offered = (body: Body, root = '/srv/shop') =>
  buttonsOf(draftOf({ body, root })).map(({ decision }) => decision.kind)

test('Allow is withheld outside the project, and where a passkey is wanted', () => {
  expect(offered(commandBody('ls'))).toEqual(['deny', 'allow'])
  expect(offered(commandBody('ls'), '/srv/other')).toEqual(['deny'])
  expect(offered({ ...commandBody('ls'), passkey: { level: 'always', since: 1 } })).toEqual(['deny'])
})

test('a finished turn has nothing to deny', () => {
  expect(offered({ subject: { kind: 'finished', message: 'Done.', running: [] } })).toEqual([])
})

test('a message keeps its emoji, loses its control characters, and is cut to fit an argument', () => {
  const subject = { kind: 'message', title: 'a\nb', text: `⚠️\u3000\0\u202Eok${'x'.repeat(1e6)}` } as const
  const { title, text } = bannerOf(draftOf({ request: false, body: { subject } }))
  expect(title).toBe('shop · a b')
  expect(text).toMatch(/^⚠️\u3000okx{500,600}…$/)
})
