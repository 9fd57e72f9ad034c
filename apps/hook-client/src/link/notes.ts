// Notes are the state that a link saves so that it can continue after a restart. Without them it still works, but
// forgets its conversations.
import { hash } from 'node:crypto'
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { list, readText, replaceFile } from '../system/files.ts'
import { log } from '../system/log.ts'
import { describe } from '../system/problem.ts'

/** JSON values by kind and name. Nothing here throws, because a full disk must not keep the phone from ringing. */
export interface Notes {
  read<Value>(kind: string, name: string): Value | undefined
  all<Value>(kind: string): Value[]
  write(kind: string, name: string, value: unknown): void
  remove(kind: string, name: string): void
}

/** Goes up when a note's shape changes. A note of another format is passed over. */
const FORMAT = 1

/** Without a folder, nothing is kept. */
export function openNotes(folder: string | undefined): Notes {
  function quietly<T>(work: (folder: string) => T): T | undefined {
    try {
      return folder === undefined ? undefined : work(folder)
    } catch (error) {
      return void log(describe(error))
    }
  }
  const fileOf = (kind: string, name: string): string => join(kind, `${hash('sha256', name).slice(0, 32)}.json`)
  function parse<Value>(file: string): Value | undefined {
    const note = quietly((base) => JSON.parse(readText(join(base, file)) ?? '{}'))
    return note?.format === FORMAT ? note.value : undefined
  }
  return {
    read: (kind, name) => parse(fileOf(kind, name)),
    all: <Value>(kind: string) =>
      (quietly((base) => list(join(base, kind))) ?? [])
        .map((file) => parse<Value>(join(kind, file)))
        .filter((value) => value !== undefined),
    write: (kind, name, value) =>
      quietly((base) => replaceFile(join(base, fileOf(kind, name)), JSON.stringify({ format: FORMAT, value }))),
    remove: (kind, name) => quietly((base) => rmSync(join(base, fileOf(kind, name)), { force: true })),
  }
}
