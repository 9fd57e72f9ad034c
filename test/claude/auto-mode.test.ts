// The real Claude Code in auto mode. The mock model, as its classifier, blocks every call that says "risky".
import { existsSync, readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { MINUTE, sendAnswer } from '#protocol'
import { useServices } from '../hook/desk.ts'
import { type Card, cards, waitForCard } from '../rigs/machine.ts'
import { bash } from '../rigs/model.ts'
import { missing } from '../rigs/programs.ts'
import { MANAGED, openSession } from './session.ts'

const services = useServices()
const risky = (name: string, more?: object) => bash(`node -e "fs.appendFileSync('${name}', 'risky')"`, more)
const allowOnce = ({ id, preview }: Card) => ({ kind: 'allow_once', event: id, request: preview.body }) as const

describe.skipIf(missing('tmux'))('a blocked action', () => {
  test('runs once when a device allows it once, and nothing else does', async () => {
    const { model, phone, remote, say, status, card, file } = await openSession(services, {
      permissionMode: 'auto',
      settings: { hooks: { PermissionDenied: [{ hooks: [{ type: 'command', command: 'touch theirs' }] }] } },
    })
    // The script goes on from its third turn when the agent is asked to try again. A call that passes ends the row of blocks.
    const retries = [
      bash('node -e 0'),
      risky('other'),
      risky('once', { description: 'Worded anew' }),
      risky('once'),
      'Tried again.',
    ]
    await say(model.script(risky('once'), 'It was blocked.', ...retries))
    const blocked = await waitForCard(phone, ({ preview }) => preview.blocked === true)
    expect(blocked).toMatchObject({
      preview: { request: false, urgency: 'none' },
      body: {
        subject: { kind: 'command', command: risky('once').input.command },
        blocked: { reason: '[Irreversible Local Destruction]' },
      },
    })
    const finished = await card('It was blocked.')
    expect(existsSync(file('theirs')), "the user's own hook ran").toBe(true)
    await status((found) => found.blocked.includes(blocked.id))

    expect(await remote.refusalOf({ ...allowOnce(blocked), request: finished.preview.body })).toBe('too_late')
    expect(await remote.refusalOf(allowOnce(finished))).toBe('too_late')
    await remote.ask(allowOnce(blocked))
    await card('Tried again.')
    expect(readFileSync(file('once'), 'utf8')).toBe('risky')
    expect(existsSync(file('other'))).toBe(false)
    expect((await cards(phone)).filter(({ preview }) => preview.request)).toEqual([])
    expect(await remote.refusalOf(allowOnce(blocked))).toBe('too_late')
  })

  test('does not run with a further argument, and cannot be allowed once replies are off', async () => {
    const { sandbox, model, phone, remote, say, status, card, file } = await openSession(services, {
      permissionMode: 'auto',
    })
    await say(model.script(risky('a'), 'It was blocked.', risky('a', { dangerouslyDisableSandbox: true })))
    const blocked = await waitForCard(phone, ({ preview }) => preview.blocked === true)
    await card('It was blocked.')
    await status((found) => found.blocked.length > 0)

    await sandbox.nodbell(['config', 'set', 'replies', 'off'])
    expect(await remote.refusalOf(allowOnce(blocked))).toBe('replies_off')
    await status((found) => found.blocked.length === 0)
    await sandbox.nodbell(['config', 'set', 'replies', 'on'])
    await remote.ask(allowOnce(blocked))
    expect((await waitForCard(phone, ({ preview }) => preview.request)).body.flags).toContain('unsandboxed')
    expect(existsSync(file('a'))).toBe(false)
  })

  test.each([
    ['without the mod', { mod: false }],
    ["under an organisation's policy", { args: MANAGED }],
  ])('is shown, and cannot be allowed, %s', async (_, setting) => {
    const { model, phone, remote, say, status, card } = await openSession(services, {
      permissionMode: 'auto',
      ...setting,
    })
    await say(model.script(risky('never'), 'It was blocked.'))
    const blocked = await waitForCard(phone, ({ body }) => body.blocked?.reason === '[Irreversible Local Destruction]')
    await card('It was blocked.')
    expect(await status(({ state }) => state === 'idle')).toMatchObject({ blocked: [] })
    expect(await remote.refusalOf(allowOnce(blocked))).toBe('unsupported')
  })

  test("becomes a request with its reason and the agent's countdown the third time, which no other request has", async () => {
    const { model, claude, phone, say, card, waitForFile } = await openSession(services, {
      permissionMode: 'auto',
      settings: { permissions: { ask: ['Bash(touch asked)'] } },
    })
    await say(model.script(risky('first'), risky('second'), risky('third'), bash('touch asked')))
    const third = await waitForCard(phone, ({ preview }) => preview.request)
    expect(third.body.deadline).toEqual({ inMs: 2 * MINUTE, reason: '[Irreversible Local Destruction]' })
    await claude.waitFor(/automatically block this request in (2:00|1:[45]\d)/)
    await sendAnswer(phone, third, { kind: 'allow' })
    await waitForFile('third')
    expect((await card('touch asked')).body.deadline).toBeUndefined()
  })
})
