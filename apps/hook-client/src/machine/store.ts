import { rmSync } from 'node:fs'
import { join } from 'node:path'
import * as v from 'valibot'
import { entriesBeyond, extendRoster, type MemberStore, type Roster, verifyRoster } from '#protocol'
import { createFile, readText, replaceFile } from '../system/files.ts'
import { dataDir, stateDir, writable } from '../system/paths.ts'
import type { Pairing } from './pairing-file.ts'

/** The machine's folder for its relay session and its queue. */
export const machineStateDir = (id: string): string => join(stateDir(), 'machines', id)

const rosterDir = (base: string, id: string): string => join(base, 'rosters', id)

/**
 * The roster's entries are in files that are never rewritten, so processes that race can only move it forward. A file has
 * one entry a line, and is named by the number of its first. A merge is thereby stored whole or not at all.
 * `verified.json` saves checking every signature at every start, and may be behind or missing.
 */
export function fileStore({ id, firstEntry, relay }: Pairing): MemberStore {
  const target = rosterDir(writable(dataDir()), id)
  // Two places on a read-only home: what it came with, and what this host has learnt since.
  const places = [...new Set([target, rosterDir(dataDir(), id)])]
  const read = (name: string | number): string | undefined =>
    places.map((place) => readText(join(place, String(name)))).find(Boolean)
  // A token is for one address, and must not follow the machine to another.
  const sessionFile = join(machineStateDir(id), `session-${encodeURIComponent(relay)}`)
  let known: Roster | undefined

  function entriesAfter(seq: number): string[] {
    const entries: string[] = []
    for (let text = read(seq + 1); text; text = read(seq + entries.length + 1)) entries.push(...text.split('\n'))
    return entries
  }

  async function loadRoster(): Promise<Roster> {
    const cached = known ?? v.parse(v.fallback(v.pipe(v.string(), v.parseJson()), null), read('verified.json'))
    const base = (cached as Roster | null) ?? (await verifyRoster([firstEntry]))
    known = await extendRoster(base, entriesAfter(base.hashes.length))
    return known
  }

  return {
    loadRoster,
    loadEntries: async () => [firstEntry, ...entriesAfter(1)],

    async saveRoster(roster, entries) {
      const fresh = entriesBeyond(await loadRoster(), roster, entries)
      if (fresh.length === 0) return
      const name = String(roster.hashes.length - fresh.length + 1)
      // Where another process was first, the next sync fetches whatever is still missing.
      if (!createFile(join(target, name), fresh.join('\n'), { durable: true })) return
      known = roster
      replaceFile(join(target, 'verified.json'), JSON.stringify(roster))
    },

    loadSession: async () => readText(sessionFile),
    saveSession: async (token) => replaceFile(sessionFile, token),
  }
}

/** The folders that hold the machine's roster, session and queue. */
export const storeFolders = (id: string): string[] => [rosterDir(writable(dataDir()), id), machineStateDir(id)]

export function deleteStore(id: string): void {
  for (const path of storeFolders(id)) rmSync(path, { recursive: true, force: true })
}
