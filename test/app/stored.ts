import type { Page } from 'playwright-core'

/** The app's storage as JSON: the signing key is a JWK, and a content key a list of bytes. */
export type Stored = {
  version: number
  stores: Record<
    string,
    { keyPath: string | null; indexes: string[]; rows: [IDBValidKey, { contentKey?: number[] }][] }
  >
  localStorage: Record<string, string>
}

/** Puts a saved copy into the storage of this page's origin, without any of the app's code. */
export function restore(page: Page, stored: Stored): Promise<void> {
  return page.evaluate(async ({ version, stores, localStorage: texts }) => {
    const jwk = stores.values?.rows.find(([key]) => key === 'signer')?.[1] as JsonWebKey
    const signer = await crypto.subtle.importKey('jwk', jwk, { name: 'ECDSA', namedCurve: 'P-256' }, false, ['sign'])
    Object.assign(localStorage, texts)
    const opening = indexedDB.open('nodbell', version)
    opening.onupgradeneeded = () => {
      for (const [name, { keyPath, indexes, rows }] of Object.entries(stores)) {
        const store = opening.result.createObjectStore(name, { keyPath })
        for (const index of indexes) store.createIndex(index, index)
        for (const [key, value] of rows) {
          if (value.contentKey) store.put({ ...value, contentKey: new Uint8Array(value.contentKey) })
          else store.put(key === 'signer' ? signer : value, key)
        }
      }
    }
    await new Promise((opened) => opening.addEventListener('success', opened))
    opening.result.close()
  }, stored)
}
