import { spawnSync } from 'node:child_process'
import { cpSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { askAndAllow } from '../deploy/main-job.ts'
import { openDesk, testSandbox, useServices } from '../hook/desk.ts'
import { cards } from '../rigs/machine.ts'
import { addMember } from '../rigs/members.ts'
import { prepareDataDir, startRelay } from '../rigs/relay.ts'

const services = useServices()
const mount = (size) => ['--map-root-user', '--mount', 'sh', '-ec', `mount -t tmpfs -o size=${size} disk "$PWD"`]
const canMount = spawnSync('unshare', mount('1m'), { cwd: import.meta.dirname }).status === 0

/** A real file system of this size. It is mounted for one process alone, and others reach it through that one. */
async function smallDisk(sandbox, size) {
  const args = mount(size)
  const holder = sandbox.start('unshare', args.with(-1, `${args.at(-1)}; cd "$PWD"; echo mounted; exec cat`))
  await holder.waitFor('mounted')
  const path = `/proc/${holder.pid}/cwd`
  return {
    path,
    async fill() {
      const { stderr } = await sandbox.run('dd', ['if=/dev/zero', `of=${path}/ballast`, 'bs=1M'])
      expect(stderr).toContain('No space left')
    },
    free: () => rmSync(join(path, 'ballast')),
  }
}

const texts = async (phone) => (await cards(phone)).slice(1).map(({ preview }) => preview.text)

describe.skipIf(!canMount)('a full disk', () => {
  test('at the relay is named to the sender, whose notice waits until there is room, and damages nothing', async () => {
    const disk = await smallDisk(await testSandbox(), '160m')
    const dataDir = join(disk.path, 'relay')
    await prepareDataDir(dataDir)
    const relay = await startRelay({ dataDir })
    onTestFinished(relay.stop)
    const { sandbox, phone } = await openDesk({ relay })
    await sandbox.nodbell(['send', 'before'])

    await disk.fill()
    expect((await sandbox.nodbell(['send', 'while full'])).stderr).toMatch(/Queued.*disk is full/is)
    expect(relay.logs).toContain('disk_full')
    expect(await texts(phone)).toEqual(['before'])

    disk.free()
    await sandbox.nodbell(['send', 'after'])
    await expect.poll(() => texts(phone)).toContain('while full')
    await relay.kill('SIGKILL')
    await relay.restart()
    expect(await texts(phone)).toEqual(['before', 'while full', 'after'])
  })

  describe('at the machine', () => {
    async function deskOnFullDisk() {
      const desk = await openDesk(services)
      // In the desk's own sandbox, so that a link that runs on this disk ends with it.
      const disk = await smallDisk(desk.sandbox, '8m')
      const env = { NODBELL_HOME: join(disk.path, 'nodbell') }
      cpSync(desk.sandbox.nodbellHome, env.NODBELL_HOME, { recursive: true })
      await disk.fill()
      return { ...desk, disk, env }
    }

    test('keeps no request from being asked and answered', async () => {
      const { sandbox, phone, env } = await deskOnFullDisk()
      await askAndAllow(sandbox, phone, 'rm -r build', env)
    })

    test('sends nothing to a roster that it cannot keep, says why, and goes on once there is room', async () => {
      const { sandbox, phone, disk, env } = await deskOnFullDisk()
      const tablet = await addMember(phone, 'device')
      const refused = { code: 1, stderr: expect.stringMatching(/no space left/i) }
      expect(await sandbox.nodbell(['send', 'while full'], { env })).toMatchObject(refused)
      disk.free()
      await askAndAllow(sandbox, tablet, 'make deploy', env)
    })

    test('never calls a notice queued that it could not keep', async () => {
      const { sandbox, env } = await deskOnFullDisk()
      await services.relay.kill()
      const { code, stderr } = await sandbox.nodbell(['send', 'while full'], { env })
      expect(code).toBe(1)
      expect(stderr).toMatch(/no space left/i)
      expect(stderr).not.toMatch(/queued/i)
    })
  })
})
