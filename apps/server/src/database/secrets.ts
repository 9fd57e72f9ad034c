import { randomBytes } from 'node:crypto'
import { eq } from 'drizzle-orm'
import { generateVAPIDKeys, type VapidKeys } from 'web-push'
import { secrets } from './schema.ts'
import type { Store } from './store.ts'

export interface Secrets {
  vapid: VapidKeys
  nonceKey: string
}

/** The relay's own keys. The first replica to ask makes them, and a restored backup replaces them. */
export function cacheSecrets({ db, hints, write }: Store): () => Promise<Secrets> {
  let known: Secrets | undefined
  hints.on('secrets', () => {
    known = undefined
  })

  async function load(): Promise<Secrets> {
    const [row] = await db.select().from(secrets).where(eq(secrets.name, 'keys'))
    if (row) return JSON.parse(row.value)
    const made: Secrets = { vapid: generateVAPIDKeys(), nonceKey: randomBytes(32).toString('base64url') }
    await write(({ tx }) =>
      tx
        .insert(secrets)
        .values({ name: 'keys', value: JSON.stringify(made) })
        .onConflictDoNothing(),
    )
    return load()
  }

  return async () => {
    known ??= await load()
    return known
  }
}
