// Files are uploaded in sealed pieces. A file that belongs to an event is kept as long as the event, and any other for
// some minutes.
import { and, eq, exists, isNotNull, isNull, lte, min, not, or, type SQL, sql } from 'drizzle-orm'
import { limits, NodbellError } from '#protocol'
import type { Handlers } from '../api/handlers.ts'
import type { Services } from '../api/services.ts'
import type { Queries } from '../database/database.ts'
import { prepared } from '../database/queries.ts'
import { events, filePieces } from '../database/schema.ts'
import { unlessDeleted } from '../events/history.ts'
import { addBytes, totalBytes } from '../events/queries.ts'
import { charge, makeRoom } from '../events/quota.ts'
import { ROW_BYTES } from './batch.ts'

const ofFile = (account: string, file: string): SQL =>
  and(eq(filePieces.account, account), eq(filePieces.file, file)) as SQL

/** Only a machine's own events count, so that no member can add to what another has sent. */
const hasItsEvent = exists(
  sql`(select from ${events} where account = file_pieces.account and id = file_pieces.event and machine = file_pieces.sender)`,
)

export function fileRoutes({
  store,
  clock,
  rosters,
}: Services): Handlers<'putFilePiece' | 'readFilePiece' | 'deleteFile'> {
  return {
    async putFilePiece({ id: file, index, piece, event }, member) {
      store.checkSpace()
      await rosters.changeAs(member, async (write, account) => {
        const { tx } = write
        const isThisFile = ofFile(account.id, file)
        const stored = await tx
          .select({ index: filePieces.index, sender: filePieces.sender })
          .from(filePieces)
          .where(isThisFile)
        if (stored.some(({ sender }) => sender !== member.id)) throw new NodbellError('forbidden')
        // A file's time runs from its latest piece, so that a slow upload does not lose its first ones.
        const expiresAt = clock.now() + limits.fileMs
        await tx
          .update(filePieces)
          .set({ expiresAt })
          .where(and(isThisFile, isNotNull(filePieces.expiresAt)))
        if (stored.some((other) => other.index === index)) return

        const bytes = piece.length + ROW_BYTES
        if ((await looseBytes(tx, account.id)) + bytes > limits.looseFileBytes) {
          throw new NodbellError('rate_limited', { detail: 'files that have not been fetched' })
        }
        await makeRoom(write, account, bytes)
        charge(account, bytes)
        await tx
          .insert(filePieces)
          .values({ account: account.id, file, index, sender: member.id, event, expiresAt, bytes, piece })
        await addBytes(tx, account.id, bytes)
        write.hint('files', expiresAt)
      })
      return {}
    },

    async readFilePiece({ id, index }, { account }) {
      const isIt = and(ofFile(account, id), eq(filePieces.index, index))
      const [found] = await prepared(store.db.select({ piece: filePieces.piece }).from(filePieces).where(isIt))
      if (!found) throw new NodbellError('unknown_file')
      return found
    },

    deleteFile: ({ id }, member) =>
      rosters.changeAs(member, async ({ tx }, { id: account }) => {
        // Until its event has arrived, the sender may still take a file back.
        const isOwnAndLoose = and(eq(filePieces.sender, member.id), not(hasItsEvent))
        await erasePieces(tx, account, and(eq(filePieces.file, id), or(isNull(filePieces.event), isOwnAndLoose)))
        return {}
      }),
  }
}

async function looseBytes(tx: Queries, account: string): Promise<number> {
  const isLoose = and(eq(filePieces.account, account), isNotNull(filePieces.expiresAt), not(hasItsEvent))
  return totalBytes(await tx.select({ bytes: filePieces.bytes }).from(filePieces).where(isLoose))
}

async function erasePieces(tx: Queries, account: string, which: SQL | undefined): Promise<void> {
  const erased = await tx
    .delete(filePieces)
    .where(and(eq(filePieces.account, account), which))
    .returning({ bytes: filePieces.bytes })
  await addBytes(tx, account, -totalBytes(erased))
}

/** Erases the pieces whose time is up, unless their event has arrived. Resolves to when the next one's is. */
export async function expireFiles({ store, rosters, clock }: Services): Promise<number | undefined> {
  const isDue = lte(filePieces.expiresAt, clock.now())
  for (const { account } of await store.db
    .selectDistinct({ account: filePieces.account })
    .from(filePieces)
    .where(isDue)) {
    await rosters
      .change(account, async ({ tx }) => {
        await tx
          .update(filePieces)
          .set({ expiresAt: null })
          .where(and(eq(filePieces.account, account), isDue, hasItsEvent))
        await erasePieces(tx, account, isDue)
      })
      .catch(unlessDeleted)
  }
  const [next] = await store.db.select({ at: min(filePieces.expiresAt) }).from(filePieces)
  return next?.at ?? undefined
}
