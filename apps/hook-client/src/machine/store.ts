import { rmSync } from 'node:fs'
import { join } from 'node:path'
import * as v from 'valibot'
import { extendRoster, type MemberStore, type Roster, verifyRoster } from '#protocol'
import { createFile, readText, replaceFile } from '../system/files.ts'
import { dataDir, stateDir, writable } from '../system/paths.ts'
import type { Pairing } from './pairing-file.ts'

/** What the machine has left with the relay, or has still to: its session and its queue. */
export const machineStateDir = (id: string): string => join(stateDir(), 'machines', id)

const rosterDir = (base: string, id: string): string => join(base, 'rosters', id)

/**
 * The roster is one file for each entry, which is never rewritten, so hooks that race can only move it forward.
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

  async function loadEntries(after: number): Promise<string[]> {
    const entries: string[] = []
    for (let entry = read(after + 1); entry; entry = read(after + entries.length + 1)) entries.push(entry)
    return entries
  }

  return {
    loadEntries,

    async loadRoster() {
      const cached = known ?? v.parse(v.fallback(v.pipe(v.string(), v.parseJson()), null), read('verified.json'))
      const base = (cached as Roster | null) ?? (await verifyRoster([firstEntry]))
      known = await extendRoster(base, await loadEntries(base.hashes.length))
      return known
    },

    async saveRoster(roster, entries) {
      const first = roster.hashes.length - entries.length + 1
      for (const [index, entry] of entries.entries()) {
        const seq = first + index
        // Where another hook was first, this throws unless it stored the same entry.
        if (!createFile(join(target, String(seq)), entry, { durable: true }) && seq > 1)
          await extendRoster(roster, [read(seq) ?? entry])
      }
      known = roster
      replaceFile(join(target, 'verified.json'), JSON.stringify(roster))
    },

    loadSession: async () => readText(sessionFile),
    saveSession: async (token) => replaceFile(sessionFile, token),
  }
}

export function deleteStore(id: string): void {
  for (const path of [rosterDir(writable(dataDir()), id), machineStateDir(id)])
    rmSync(path, { recursive: true, force: true })
}
