import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import type { RunningRelay } from './relay.ts'
import { createSandbox } from './sandbox.ts'

export type Tables = Record<string, Record<string, unknown>[]>

/** The rows in a backup file, by table. */
export async function readBackup(file: string): Promise<Tables> {
  const tables: Tables = {}
  const lines = gunzipSync(await readFile(file)).toString()
  for (const line of lines.trim().split('\n')) {
    const { table, rows } = JSON.parse(line)
    if (table) tables[table] = [...(tables[table] ?? []), ...rows]
  }
  return tables
}

/** All that a relay has stored, on either kind of database, by way of its own `backup`. */
export async function storedBy(relay: Pick<RunningRelay, 'command'>): Promise<Tables> {
  const sandbox = await createSandbox()
  try {
    const file = join(sandbox.dir, 'backup')
    const { code, stderr } = await relay.command(['backup', file])
    if (code !== 0) throw new Error(`nodbell-relay backup failed:\n${stderr}`)
    return await readBackup(file)
  } finally {
    await sandbox.stop()
  }
}
