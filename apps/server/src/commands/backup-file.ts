import { createReadStream, createWriteStream, existsSync } from 'node:fs'
import { open, realpath, rename, rm, stat } from 'node:fs/promises'
import type { Writable } from 'node:stream'
import { causeOf, OperatorError } from '../system/errors.ts'
import { readBackup } from './backup-format.ts'

/** Replaces the file only with a whole backup, and never one that has accounts with one that has none. */
export async function saveBackup(file: string, backUp: (output: Writable) => Promise<void>): Promise<void> {
  const exists = existsSync(file)
  if (exists && !(await stat(file)).isFile()) {
    throw new OperatorError(`${file} is not an ordinary file. Name one, or "-" for standard output.`)
  }
  const target = exists ? await realpath(file) : file
  const partial = `${target}.${process.pid}.partial`
  const fd = await open(partial, 'wx', 0o600).catch((error: unknown) => {
    throw new OperatorError(`Cannot write ${file} (${causeOf(error)}). Check that its folder exists and is writable.`)
  })
  try {
    await backUp(createWriteStream('', { fd, flush: true }))
    if (exists && !(await holdsAccounts(partial)) && (await holdsAccounts(target).catch(() => false))) {
      throw new OperatorError(
        `This database has no accounts, and the backup in ${file} has, so that was left as it is. Check that this ` +
          'command has the same NODBELL_DATA_DIR or DATABASE_URL as the relay, or name another file.',
      )
    }
    await rename(partial, target)
  } finally {
    await fd.close()
    await rm(partial, { force: true })
  }
}

async function holdsAccounts(file: string): Promise<boolean> {
  for await (const { table } of readBackup(createReadStream(file))) if (table === 'accounts') return true
  return false
}
