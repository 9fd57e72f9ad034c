// A backup is gzipped JSON, one value a line: a header, rows in batches, and an end mark. It reads the same into either database.
import { pipeline, type Readable } from 'node:stream'
import { createGunzip } from 'node:zlib'
import { JSONParser } from '@streamparser/json'
import * as v from 'valibot'
import { JsonObject, KiB } from '#protocol'
import journal from '../../../../drizzle/meta/_journal.json'
import { causeOf, OperatorError } from '../system/errors.ts'

export const FORMAT = 'nodbell-backup'
/** Goes up with every migration. Format 1 is that of the first two. */
export const formatAfter = (migrations: number): number => migrations - 1
export const NEWEST_FORMAT = formatAfter(journal.entries.length)

export interface BackupRow {
  table: string
  row: Record<string, unknown>
}

export function damaged(): OperatorError {
  return new OperatorError(
    'This is not a whole nodbell backup, so nothing was restored. Check the file, or use another.',
  )
}

/** Yields one row at a time, since a line may hold tens of megabytes. Throws unless the backup is whole. */
export async function* readBackup(input: Readable): AsyncGenerator<BackupRow> {
  const fields: Record<string, unknown> = {}
  let count = 0
  for await (const { key, value } of readValues(input)) {
    if (typeof key === 'string') fields[key] = value
    if (fields.format !== FORMAT || (key !== 'format' && typeof fields.version !== 'number')) throw damaged()
    if (Number(fields.version) > NEWEST_FORMAT) {
      throw new OperatorError(`This backup has format ${fields.version}, which needs a newer nodbell-relay.`)
    }
    if (typeof key === 'string') continue
    if (!v.is(JsonObject, value)) throw damaged()
    count++
    yield { table: String(fields.table), row: value }
  }
  if (fields.end !== count) throw damaged()
}

/** Parses the backup as a stream. It yields each line's fields by name, and its rows by index. */
async function* readValues(input: Readable): AsyncGenerator<{ key: string | number | undefined; value: unknown }> {
  const paths = ['$.format', '$.version', '$.table', '$.rows.*', '$.end']
  const parser = new JSONParser({ paths, separator: '', keepStack: false, stringBufferSize: 64 * KiB })
  const parsed: { key: string | number | undefined; value: unknown }[] = []
  parser.onValue = ({ key, value }) => parsed.push({ key, value })
  parser.onError = () => {
    throw damaged()
  }
  try {
    for await (const chunk of pipeline(input, createGunzip({ chunkSize: 64 * KiB }), () => {})) {
      parser.write(chunk)
      yield* parsed.splice(0)
    }
  } catch (error) {
    throw causeOf(error)?.startsWith('Z_') ? damaged() : error
  }
}
