import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs, { mkdirSync, mkdtempSync, readdirSync, rmSync, utimesSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises'
import lockfile from 'proper-lockfile'
import { expect, onTestFinished, test, vi } from 'vitest'
import { withLock } from './lock.ts'

function newFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'nodbell-lock-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  return folder
}

test('after its holder is killed, fifty contenders each get the lock, one at a time', async () => {
  const path = join(newFolder(), 'file')
  const hold = `require('proper-lockfile').lockSync(process.argv[1], { realpath: false }); console.log(); process.stdin.resume()`
  const holder = spawn(process.execPath, ['-e', hold, path])
  await once(holder.stdout, 'data')
  holder.kill('SIGKILL')

  let count = 0
  const increment = async (): Promise<void> => {
    const read = count
    for (let turn = 0; turn < 50; turn++) await nextTurn()
    count = read + 1
  }
  await Promise.all(Array.from({ length: 50 }, () => withLock(path, increment)))
  expect(count).toBe(50)
})

test("a contender that is slow to remove a stale lock does not remove another's new one", async () => {
  const path = join(newFolder(), 'file')
  mkdirSync(`${path}.lock`)
  utimesSync(`${path}.lock`, 1, 1)
  let removals = 0
  const rmdir = (folder, done) =>
    setTimeout(() => fs.rmdir(folder, done), folder === `${path}.lock` && removals++ === 0 ? 100 : 0)
  vi.doMock('proper-lockfile', () => ({
    lock: (file, options) => lockfile.lock(file, { ...options, fs: { ...fs, rmdir } }),
  }))
  onTestFinished(() => vi.doUnmock('proper-lockfile'))

  const steps: string[] = []
  const work = async (): Promise<void> => {
    steps.push('enter')
    await sleep(200)
    steps.push('leave')
  }
  const first = withLock(path, work)
  await vi.waitUntil(() => removals > 0, { interval: 5, timeout: 30_000 })
  await Promise.all([first, withLock(path, work)])
  expect(steps).toEqual(['enter', 'leave', 'enter', 'leave'])
})

test('work that throws leaves no lock behind', async () => {
  const folder = newFolder()
  await expect(withLock(join(folder, 'file'), () => JSON.parse('{'))).rejects.toThrow(SyntaxError)
  expect(readdirSync(folder)).toEqual([])
})
