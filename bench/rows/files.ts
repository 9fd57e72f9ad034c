import { randomBytes } from 'node:crypto'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { downloadFile, MiB } from '#protocol'
import { amount, under } from '../measure/figures.ts'
import { peakMb } from '../measure/usage.ts'
import type { Row } from '../row.ts'
import { openAccount } from '../stage/accounts.ts'
import { openRemoted, timed } from '../stage/remote.ts'
import { startSite } from '../stage/site.ts'

const CHANGED = 5000

export const row: Row = {
  title: "a project's changes and files, from the tap to the phone",
  needs: ['postgres', 'git'],
  async *run(stage) {
    const { phone } = await openAccount(await startSite(stage))
    const { desk, pid, ask } = await openRemoted(stage, phone)
    const peak = peakMb(pid)
    const writeAll = (text: string): void => {
      for (let count = 0; count < CHANGED; count++)
        writeFileSync(join(desk.project, `${count}.txt`), `${count}\n${text}`)
    }
    writeAll('old\n')
    await desk.run('sh', [
      '-c',
      'git init -q; git add -A; git -c user.name=A -c user.email=a@example.com commit -qm Start',
    ])
    writeFileSync(join(desk.project, 'large.bin'), randomBytes(10 * MiB))

    const fetchFile = async () => downloadFile(phone, (await ask({ kind: 'file', path: 'large.bin' })).file)
    yield amount('a 10 MiB file', await timed(5, fetchFile), 'ms', under(2000))
    writeAll('new\n')
    yield amount('the list of 5,000 changed files', await timed(5, () => ask({ kind: 'changes' })), 'ms')
    yield amount('the diff of one of them', await timed(5, (n) => ask({ kind: 'diff', path: `${n}.txt` })), 'ms')
    yield amount("the link's memory, at its peak", [peak()], 'MB', under(150))
  },
}
