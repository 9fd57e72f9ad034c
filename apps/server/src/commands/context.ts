import { join } from 'node:path'
import type { Writable } from 'node:stream'
import type { Database } from '../database/database.ts'
import { hasEmbedded, openEmbedded } from '../database/embedded.ts'
import { connectToOwner, lockFolder } from '../database/lock.ts'
import { noDatabase, type Purpose } from '../database/migrations.ts'
import { openPostgres } from '../database/postgres.ts'
import { openStore } from '../database/store.ts'
import type { Settings } from '../system/settings.ts'
import { askOwner, type CommandContext, type TaskName, taskListener, tasks } from './tasks.ts'

/** Opens the database that the settings name, for as long as the work takes. `dist` is the folder of the built program. */
export async function withDatabase<T>(
  settings: Settings,
  dist: string,
  purpose: Purpose,
  work: (context: CommandContext) => Promise<T>,
): Promise<T> {
  const { DATABASE_URL: url, NODBELL_DATA_DIR: dataDir } = settings
  const migrations = join(dist, 'drizzle')
  if (purpose === 'other' && !url && !hasEmbedded(dataDir)) throw noDatabase(dataDir)
  const lock = url ? undefined : await lockFolder(dataDir)
  let database: Database | undefined
  const opening = (async (): Promise<CommandContext> => {
    database = await (url ? openPostgres(url, migrations, purpose) : openEmbedded(dataDir, migrations, purpose))
    return { store: await openStore(database), settings }
  })()
  lock?.server.on('request', taskListener(opening))
  try {
    return await work(await opening)
  } finally {
    await database?.close()
    await lock?.release()
  }
}

/** Runs an operator's task. If a running relay holds the data folder, the task is sent to that relay. */
export async function runTask(
  settings: Settings,
  dist: string,
  name: TaskName,
  output: Writable,
  argument = '',
): Promise<void> {
  const owner = settings.DATABASE_URL ? undefined : await connectToOwner(settings.NODBELL_DATA_DIR)
  if (owner) return askOwner(owner, name, output, argument)
  return withDatabase(settings, dist, 'other', (context) => tasks[name](context, output, argument))
}
