// PGlite as shipped neither syncs nor vacuums, and cannot outlive a full disk. This module makes up for that.

import fs from 'node:fs'
import { join } from 'node:path'
import { setFlagsFromString } from 'node:v8'
import type { PGlite } from '@electric-sql/pglite'
import { MINUTE, NodbellError } from '#protocol'
import { OperatorError } from '../system/errors.ts'
import { type Database, plannerSettings } from './database.ts'
import { refuseNewerSchema } from './migrations.ts'

/** The Postgres inside the pinned PGlite. No other major version can read its files. */
const MAJOR_VERSION = '19'
/** Room for a segment of the write-ahead log, without which PGlite hangs for good. Below it nothing is written. */
const FLOOR_BYTES = 24 * 1024 * 1024
/** New events stop this much sooner, so that those which wait can still ring and be answered. */
const RESERVE_BYTES = 2 * FLOOR_BYTES
const VACUUM_MS = MINUTE
const VACUUM_AFTER_WAL_BYTES = 8 * 1024 * 1024

const settings = {
  ...plannerSettings,
  fsync: 'on',
  // The default, fdatasync, is a stub in PGlite.
  wal_sync_method: 'fsync',
  shared_buffers: '16MB',
  min_wal_size: '32MB',
  max_wal_size: '32MB',
}

/** The caller holds the lock on `dataDir`. */
export async function openEmbedded(dataDir: string, migrationsFolder: string): Promise<Database> {
  const client = await startPGlite(join(dataDir, 'postgres'))
  function needSpace(bytes: number): void {
    const { bavail, bsize } = fs.statfsSync(dataDir)
    if (bavail * bsize < bytes) throw new NodbellError('disk_full')
  }
  // The logger is the one place that sees every statement before it runs.
  const logger = { logQuery: (text: string) => /^(insert|update|delete)/.test(text) && needSpace(FLOOR_BYTES) }
  const db = (await import('drizzle-orm/pglite')).drizzle(client, { logger })
  try {
    await (await import('drizzle-orm/pglite/migrator')).migrate(db, { migrationsFolder })
    await refuseNewerSchema(db, migrationsFolder)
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
    // One process holds the folder, so there is nobody to tell.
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
  checkVersion(folder)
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
    const descriptor = nfd ?? fs.openSync(files.realPath(node), 'r')
    try {
      fs.fsyncSync(descriptor)
      return 0
    } finally {
      if (nfd === undefined) fs.closeSync(descriptor)
    }
  }
}

function checkVersion(folder: string): void {
  const file = join(folder, 'PG_VERSION')
  const found = fs.existsSync(file) && fs.readFileSync(file, 'utf8').trim()
  if (found && found !== MAJOR_VERSION) {
    throw new OperatorError(
      `${folder} holds a database of Postgres ${found}, and this relay embeds ${MAJOR_VERSION}. ` +
        'Run "nodbell-relay backup" with the relay that wrote it, and "restore" into an empty folder with this one.',
    )
  }
}
