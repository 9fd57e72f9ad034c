// PGlite by itself does not fsync or vacuum, and does not survive a full disk. This module adds all three.

import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { setFlagsFromString } from 'node:v8'
import type { PGlite } from '@electric-sql/pglite'
import { MINUTE, MiB, NodbellError } from '#protocol'
import { OperatorError } from '../system/errors.ts'
import { type Database, plannerSettings } from './database.ts'
import { needsMigrating, type Purpose } from './migrations.ts'

/** The Postgres inside the pinned PGlite. No other major version can read its files. */
const MAJOR_VERSION = '19'
/**
 * Nothing is written with less free space than this. PGlite hangs for ever if it has no room for a write-ahead log
 * segment.
 */
const FLOOR_BYTES = 24 * MiB
/** New events are refused while this much space remains, so that waiting ones can still ring and be answered. */
const RESERVE_BYTES = 2 * FLOOR_BYTES
const VACUUM_MS = MINUTE
const VACUUM_AFTER_WAL_BYTES = 8 * MiB

const settings = {
  ...plannerSettings,
  fsync: 'on',
  // The default, fdatasync, is a stub in PGlite.
  wal_sync_method: 'fsync',
  shared_buffers: '16MB',
  min_wal_size: '32MB',
  max_wal_size: '32MB',
}

const folderIn = (dataDir: string): string => join(dataDir, 'postgres')

export const hasEmbedded = (dataDir: string): boolean => fs.existsSync(join(folderIn(dataDir), 'PG_VERSION'))

/** The caller holds the lock on `dataDir`. */
export async function openEmbedded(
  dataDir: string,
  migrationsFolder: string,
  purpose: Purpose = 'serve',
): Promise<Database> {
  if (!hasEmbedded(dataDir)) await createDatabase(folderIn(dataDir))
  checkFolder(folderIn(dataDir))
  const client = await startPGlite(folderIn(dataDir))
  function needSpace(bytes: number): void {
    const { bavail, bsize } = fs.statfsSync(dataDir)
    if (bavail * bsize < bytes) throw new NodbellError('disk_full')
  }
  const db = (await import('drizzle-orm/pglite')).drizzle(client)
  try {
    const { migrate } = await import('drizzle-orm/pglite/migrator')
    if (await needsMigrating(db, migrationsFolder, purpose, dataDir)) await migrate(db, { migrationsFolder })
  } catch (error) {
    await client.close()
    throw error
  }
  // A failure here is that of a full disk, which the next write reports.
  const vacuumIfRoom = async (): Promise<void> => {
    needSpace(FLOOR_BYTES)
    await vacuum(client)
  }
  const timer = setInterval(() => vacuumIfRoom().catch(() => {}), VACUUM_MS).unref()
  return {
    queries: db,
    async transaction(work) {
      needSpace(FLOOR_BYTES)
      return db.transaction(work)
    },
    // Only one process uses the embedded database, so there is no replica to notify.
    async notify() {},
    async listen() {},
    checkSpace: () => needSpace(RESERVE_BYTES),
    async close() {
      clearInterval(timer)
      await client.close()
    },
  }
}

/** Does the work of autovacuum and the checkpointer, once enough has been written since the last time. */
export async function vacuum(client: PGlite): Promise<void> {
  const written = 'select (pg_current_wal_lsn() - redo_lsn)::float8 as bytes from pg_control_checkpoint()'
  const { rows } = await client.query<{ bytes: number }>(written)
  if ((rows[0]?.bytes ?? 0) < VACUUM_AFTER_WAL_BYTES) return
  await client.exec('vacuum (analyze)')
  await client.exec('checkpoint')
}

interface EmscriptenFiles {
  stream_ops: { fsync?: (stream: { nfd?: number; node: unknown }) => number }
  realPath(node: unknown): string
}

export async function startPGlite(folder: string): Promise<PGlite> {
  // The optimising compiler costs some 60 MB here, and makes no query faster.
  setFlagsFromString('--liftoff-only')
  const { PGlite } = await import('@electric-sql/pglite')
  const { NodeFS } = await import('@electric-sql/pglite/nodefs')

  class SyncingFiles extends NodeFS {
    override async init(
      ...args: Parameters<InstanceType<typeof NodeFS>['init']>
    ): ReturnType<InstanceType<typeof NodeFS>['init']> {
      const result = await super.init(...args)
      result.emscriptenOpts.preRun?.push((module) =>
        addFsync((module as unknown as { NODEFS: EmscriptenFiles }).NODEFS),
      )
      return result
    }
  }

  const startParams = [
    ...PGlite.defaultStartParams.filter((flag) => flag !== '-F'),
    ...Object.entries(settings).flatMap(([name, value]) => ['-c', `${name}=${value}`]),
  ]
  return PGlite.create({ fs: new SyncingFiles(folder), startParams })
}

function addFsync(files: EmscriptenFiles): void {
  files.stream_ops.fsync = ({ nfd, node }) => {
    // Emscripten keeps no descriptor for a directory.
    if (nfd === undefined) syncPath(files.realPath(node))
    else fs.fsyncSync(nfd)
    return 0
  }
}

/**
 * The folder is renamed into place only once it is complete and synced, so an interrupted first start leaves no partial
 * database.
 */
async function createDatabase(folder: string): Promise<void> {
  if (fs.existsSync(folder) && fs.readdirSync(folder).length > 0) {
    throw new OperatorError(
      `${folder} holds files that are not a database. Move it away, or set NODBELL_DATA_DIR to another folder.`,
    )
  }
  const draft = `${folder}.nodbell-partial`
  fs.rmSync(draft, { recursive: true, force: true })
  await (await startPGlite(draft)).close()
  for (const name of ['.', ...fs.readdirSync(draft, { recursive: true, encoding: 'utf8' })]) syncPath(join(draft, name))
  fs.renameSync(draft, folder)
  syncPath(dirname(folder))
}

function syncPath(path: string): void {
  const descriptor = fs.openSync(path, 'r')
  try {
    fs.fsyncSync(descriptor)
  } finally {
    fs.closeSync(descriptor)
  }
}

function checkFolder(folder: string): void {
  const found = fs.readFileSync(join(folder, 'PG_VERSION'), 'utf8').trim()
  if (!found || (found === MAJOR_VERSION && !fs.existsSync(join(folder, 'global/pg_control')))) {
    throw new OperatorError(
      `${folder} is not a whole database. If the relay's first start was cut short, it holds no data, and you can ` +
        'delete it. Otherwise move it away, and run "nodbell-relay restore" with a backup.',
    )
  }
  if (found !== MAJOR_VERSION) {
    throw new OperatorError(
      `${folder} holds a database of Postgres ${found}, and this relay embeds ${MAJOR_VERSION}. ` +
        'Run "nodbell-relay backup" with the relay that wrote it, and "restore" into an empty folder with this one.',
    )
  }
}
