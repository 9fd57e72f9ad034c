// A database of 0.1.0, with the rows of that version's fixture, as this version finds and leaves it.
import { execFileSync } from 'node:child_process'
import { createWriteStream, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { brotliDecompressSync } from 'node:zlib'
import { sql } from 'drizzle-orm'
import { readMigrationFiles } from 'drizzle-orm/migrator'
import { drizzle } from 'drizzle-orm/postgres-js'
import connect from 'postgres'
import { expect, onTestFinished, test } from 'vitest'
import { readBackup } from '../../../../test/rigs/backup.ts'
import { startPostgres } from '../../../../test/rigs/postgres.ts'
import { missing, repository } from '../../../../test/rigs/programs.ts'
import { createSandbox } from '../../../../test/rigs/sandbox.ts'
import { migrations } from '../../test/harness.ts'
import { writeBackup } from '../commands/backup.ts'
import { openEmbedded } from './embedded.ts'
import { appliedMigrations } from './migrations.ts'
import { openPostgres } from './postgres.ts'
import { openStore } from './store.ts'

const fixture = (name) => join(repository, 'test/fixtures/formats/0.1.0', name)
const { leases: _, ...stored } = await readBackup(fixture('relay.backup'))
const known = readMigrationFiles({ migrationsFolder: migrations })

/** Each makes the old database, and resolves to the function that opens it. */
const databases = {
  async 'the embedded database'(folder) {
    execFileSync('tar', ['-xf', '-', '-C', folder], {
      input: brotliDecompressSync(readFileSync(fixture('relay-data.tar.br'))),
    })
    return (purpose) => openEmbedded(folder, migrations, purpose)
  },
  async Postgres() {
    const postgres = await startPostgres()
    onTestFinished(postgres.stop)
    const url = await postgres.createDatabase()
    const client = connect(url, { max: 1, onnotice() {} })
    const db = drizzle(client)
    await db.dialect.migrate(known.slice(0, 2), db.session, {})
    for (const [name, rows] of Object.entries(stored)) {
      const json = JSON.stringify(
        rows.map((row) =>
          Object.fromEntries(Object.entries(row).map(([key, value]) => [connect.fromCamel(key), value])),
        ),
      )
      await client.unsafe(`insert into ${name} select * from json_populate_recordset(null::${name}, $1::text::json)`, [
        json,
      ])
    }
    await client.end()
    return (purpose) => openPostgres(url, migrations, purpose)
  },
}

test.for(Object.keys(databases))(
  '%s keeps every row, and is migrated only by a relay that starts',
  async (name, { skip }) => {
    skip(name === 'Postgres' && missing('postgres', 'initdb'))
    const sandbox = await createSandbox()
    onTestFinished(sandbox.stop)
    const open = await databases[name](sandbox.project)
    async function contentsAfter(purpose, statement = sql`select`) {
      const [database, file] = [await open(purpose), join(sandbox.dir, purpose)]
      await writeBackup(await openStore(database), createWriteStream(file))
      const { length: applied } = await appliedMigrations(database.queries)
      await database.queries.execute(statement)
      await database.close()
      return { applied, rows: await readBackup(file) }
    }

    expect(await contentsAfter('other')).toEqual({ applied: 2, rows: stored })
    const orphan = sql`insert into deliveries (id, account, device, kind, event, outcome, attempts, deferred, created_at, expires_at)
    select 'orphan', id, '', 'reminder', 'erased', 'pending', 0, false, 0, 0 from accounts`
    expect((await contentsAfter('restore', orphan)).applied).toBe(2)
    expect(await contentsAfter('serve')).toMatchObject({ applied: known.length, rows: stored })
  },
)
