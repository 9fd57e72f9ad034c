import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, readdirSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { expect, onTestFinished, test } from 'vitest'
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

test('work that throws leaves no lock behind', async () => {
  const folder = newFolder()
  await expect(withLock(join(folder, 'file'), () => JSON.parse('{'))).rejects.toThrow(SyntaxError)
  expect(readdirSync(folder)).toEqual([])
})
