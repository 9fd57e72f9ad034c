import * as v from 'valibot'
import { generateKeys, type Keys, readSigned, sign, verify } from '#protocol'
import { type Database, read } from './database.ts'
import { t } from './words.ts'

/** Throws unless the stored keys can be read and do sign. A key that cannot be read is not a missing key. */
export async function readKeys(database: Database): Promise<Keys> {
  try {
    const [rest, signer] = await Promise.all([read(database, 'keys'), read(database, 'signer')])
    const keys = { ...rest, signer } as Keys
    await verify(await readSigned(await sign(keys, {}), v.unknown()), keys.signKey)
    return keys
  } catch (cause) {
    throw new Error(t.keys.unreadable, { cause })
  }
}

/** Makes this device's keys unless it has some, and returns them as read back from storage. */
export async function ensureKeys(database: Database): Promise<Keys> {
  const { signer, ...rest } = await generateKeys({ exportable: false })
  const { store, done } = database.transaction('values', 'readwrite')
  if ((await store.count('keys')) === 0) await Promise.all([store.add(signer, 'signer'), store.add(rest, 'keys'), done])
  return readKeys(database)
}
