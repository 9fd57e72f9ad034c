// What the doctor and the guard do with a relay and a phone.
import { existsSync } from 'node:fs'
import { createServer } from 'node:https'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { sendAnswer } from '#protocol'
import { openDesk, useServices } from '../hook/desk.ts'
import { makeCertificate } from '../rigs/certificate.ts'
import { claudeIn } from '../rigs/claude.ts'
import { freePort, listen } from '../rigs/listen.ts'
import { waitForCard, waitForEnd } from '../rigs/machine.ts'
import { bash, startModel } from '../rigs/model.ts'
import { payload } from '../rigs/payloads.ts'
import { missing } from '../rigs/programs.ts'
import { diagnose, finding, put, read, withMockModel } from './workshop.ts'

const services = useServices()

async function openSoundDesk() {
  const desk = await openDesk(services, { install: true })
  put(join(desk.sandbox.project, '.claude/settings.json'), '{ "permissions": { "defaultMode": "default" } }')
  const moveRelay = (relay: string) => {
    const file = join(desk.sandbox.nodbellHome, 'machine.json')
    put(file, JSON.stringify({ ...JSON.parse(read(file)), relay }))
  }
  return { ...desk, moveRelay }
}

describe('doctor', () => {
  test('names a device without push, is content once it has it, and sees when the machine was removed', async () => {
    const { sandbox, subscribe, phone, machine } = await openSoundDesk()
    expect(await diagnose(sandbox)).toEqual({ code: 1, troubles: [finding('fault', 'push', 'Phone: ')] })
    await subscribe()
    expect(await sandbox.nodbell(['doctor'], await withMockModel())).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/✓ pairing +Paired as build-box\n.*No faults/s),
    })
    await phone.append({ op: 'remove', member: machine })
    expect(await diagnose(sandbox)).toEqual({ code: 1, troubles: [finding('fault', 'pairing', 'removed')] })
  })

  test.skipIf(missing('openssl'))('tells a dead proxy, a dead relay and an untrusted certificate apart', async () => {
    const { sandbox, moveRelay } = await openSoundDesk()
    const nobody = `127.0.0.1:${await freePort()}`
    const { troubles } = await diagnose(sandbox, { env: { HTTP_PROXY: `http://me:hunter2@${nobody}` } })
    expect(troubles).toEqual([finding('fault', 'proxy', nobody)])
    expect(JSON.stringify(troubles)).not.toContain('hunter2')

    moveRelay(`http://${nobody}`)
    expect((await diagnose(sandbox)).troubles).toEqual([finding('fault', 'relay', 'If its address has changed')])

    const impostor = await listen(createServer(await makeCertificate()))
    onTestFinished(impostor.stop)
    moveRelay(`https://127.0.0.1:${impostor.port}`)
    expect((await diagnose(sandbox)).troubles).toEqual([finding('fault', 'tls', 'NODE_EXTRA_CA_CERTS')])
  })
})

describe('guard --ask', () => {
  test.each(['default', 'auto', 'bypassPermissions'])(
    'in %s mode, runs what the phone allows with no second prompt, and tells the model why the rest was denied',
    async (permissionMode) => {
      const [{ sandbox, phone }, model] = await Promise.all([openDesk(services), startModel()])
      onTestFinished(model.stop)
      await sandbox.nodbell(['recipe', 'add', 'guard', '--ask'])
      const folders = ['cache', 'photos'].map((name) => join(sandbox.project, name))
      for (const folder of folders) put(join(folder, 'file'))
      const prompt = model.script(...folders.map((folder) => bash(`rm -r ${folder}`)))
      // The agent does not offer its bypass mode to root, so then an ordinary user runs it.
      const user = permissionMode === 'bypassPermissions' && process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {}
      if (user.uid) await sandbox.run('chown', ['-hR', `${user.uid}:${user.gid}`, sandbox.dir])
      const agent = claudeIn(sandbox, model).print(prompt, { permissionMode, ...user })

      const cache = await waitForCard(phone, ({ preview }) => preview.text.endsWith('cache'))
      expect(cache.body.flags).toEqual(['recursive_delete'])
      await sendAnswer(phone, cache, { kind: 'allow' })
      const photos = await waitForCard(phone, ({ preview }) => preview.text.endsWith('photos'))
      await sendAnswer(phone, photos, { kind: 'deny', reason: 'Those are my only copies' })
      await agent

      expect(folders.map((folder) => existsSync(folder))).toEqual([false, true])
      expect(model.toolResults[1]?.text).toContain('Those are my only copies')
      expect((await waitForEnd(phone, cache.id)).record.state).toBe('delivered')
    },
  )

  test.each(['Bash', 'Monitor'])('shows every argument of a call to %s', async (tool_name) => {
    const { sandbox, phone } = await openDesk(services)
    const tool_input = { command: 'git reset --hard', dangerouslyDisableSandbox: true }
    const input = JSON.stringify(payload('PreToolUse.Bash', { tool_name, tool_input }))
    sandbox.startNodbell(['recipe', 'run', 'guard', '--ask'], { input })
    expect((await waitForCard(phone, ({ preview }) => preview.request)).body).toMatchObject({
      extra: { dangerouslyDisableSandbox: true },
      flags: ['discards_work', 'unsandboxed'],
    })
  })

  test('keeps a command blocked when nobody answers, and does not call that a denial', async () => {
    const { sandbox } = await openDesk(services)
    await sandbox.nodbell(['config', 'set', 'deny-after', '2s'])
    const input = JSON.stringify(payload('PreToolUse.Bash', { tool_input: { command: 'git reset --hard' } }))
    const result = await sandbox.nodbell(['recipe', 'run', 'guard', '--ask'], { input })
    expect(result).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining('timed out') })
  })
})
