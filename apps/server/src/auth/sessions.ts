// The only module that knows Lucia.

import { and, desc, eq, inArray, lte } from 'drizzle-orm'
import { LRUCache } from 'lru-cache'
import { type Adapter, Lucia } from 'lucia'
import { HOUR, limits, type Role } from '#protocol'
import { prepared } from '../database/queries.ts'
import { sessions } from '../database/schema.ts'
import type { Store } from '../database/store.ts'
import { tokenHash } from './token-hash.ts'

/** The member behind a session. */
export interface Caller {
  account: string
  id: string
  role: Role
}

/** A session says who calls. Whether that member is still in its roster is checked with each call, and never cached here. */
export interface Sessions {
  /** Resolves to the token. */
  start(member: Caller): Promise<string>
  callerOf(token: string): Promise<Caller | undefined>
  prune(): Promise<void>
}

const CACHED_SESSIONS = 20_000
/** How long a session is cached. After that Lucia may renew it, and a replica notices if another has ended it. */
const CACHED_MS = HOUR

export function createSessions(store: Store): Sessions {
  const lucia = new Lucia(adapter(store), { getSessionAttributes: (caller) => ({ caller: caller as Caller }) })
  const cache = new LRUCache<string, Caller>({ max: CACHED_SESSIONS, ttl: CACHED_MS })

  return {
    async start(member) {
      const { id } = await lucia.createSession(member.id, member)
      const surplus = store.db
        .select({ hash: sessions.hash })
        .from(sessions)
        .where(and(eq(sessions.account, member.account), eq(sessions.member, member.id)))
        .orderBy(desc(sessions.expiresAt))
        .offset(limits.sessionsPerMember)
      const ended = await store.write(({ tx }) =>
        tx.delete(sessions).where(inArray(sessions.hash, surplus)).returning(),
      )
      for (const { hash } of ended) cache.delete(hash)
      return id
    },

    async callerOf(token) {
      const hash = tokenHash(token)
      const cached = cache.get(hash)
      if (cached) return cached
      const { session } = await lucia.validateSession(token)
      if (!session) return undefined
      const { caller } = session as typeof session & { caller: Caller }
      cache.set(hash, caller)
      return caller
    },

    prune: () => lucia.deleteExpiredSessions(),
  }
}

/** Lucia's session id is the token itself, and only its hash is stored. */
function adapter({ db, write }: Store): Adapter {
  const byToken = (token: string): ReturnType<typeof eq> => eq(sessions.hash, tokenHash(token))
  return {
    async getSessionAndUser(token) {
      const [row] = await prepared(db.select().from(sessions).where(byToken(token)))
      if (!row) return [null, null]
      const { account, member: id, role } = row
      const session = { id: token, userId: id, expiresAt: new Date(row.expiresAt), attributes: { account, id, role } }
      return [session, { id, attributes: {} }]
    },
    // Sessions cannot be listed, because a token cannot be recovered from its hash.
    getUserSessions: async () => [],
    async setSession({ id, expiresAt, attributes }) {
      const { account, id: member, role } = attributes as Caller
      await write(({ tx }) =>
        tx.insert(sessions).values({ hash: tokenHash(id), account, member, role, expiresAt: expiresAt.getTime() }),
      )
    },
    async updateSessionExpiration(token, expiresAt) {
      await write(({ tx }) => tx.update(sessions).set({ expiresAt: expiresAt.getTime() }).where(byToken(token)))
    },
    async deleteSession(token) {
      await write(({ tx }) => tx.delete(sessions).where(byToken(token)))
    },
    async deleteUserSessions(member) {
      await write(({ tx }) => tx.delete(sessions).where(eq(sessions.member, member)))
    },
    async deleteExpiredSessions() {
      await write(({ tx }) => tx.delete(sessions).where(lte(sessions.expiresAt, Date.now())))
    },
  }
}
