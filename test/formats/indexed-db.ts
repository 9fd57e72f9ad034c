// The app's IndexedDB and localStorage as JSON, and back. Both functions run in a page, and so can use nothing outside themselves.

type Store = {
  keyPath: string | null
  indexes: [name: string, keyPath: string | string[]][]
  rows: [IDBValidKey, unknown][]
}
export type Dump = { version: number; stores: Record<string, Store>; texts?: Record<string, string> }

/** The signing key must have been made extractable. */
export async function dumpDatabase(): Promise<string> {
  const result = <T>(request: IDBRequest<T>): Promise<T> =>
    new Promise((resolve) => request.addEventListener('success', () => resolve(request.result)))
  const database = await result(indexedDB.open('nodbell'))
  const dump: Dump = { version: database.version, stores: {}, texts: { ...localStorage } }
  for (const name of database.objectStoreNames) {
    const store = database.transaction(name).objectStore(name)
    const indexes = [...store.indexNames].map((index) => [index, store.index(index).keyPath])
    const [keys, values] = await Promise.all([result(store.getAllKeys()), result(store.getAll())])
    const portable = async (value: unknown): Promise<unknown> =>
      value instanceof CryptoKey ? { $signer: await crypto.subtle.exportKey('jwk', value) } : value
    const rows = await Promise.all(keys.map(async (key, place) => [key, await portable(values[place])]))
    dump.stores[name] = { keyPath: store.keyPath, indexes, rows } as Store
  }
  return JSON.stringify(dump, (_, value) => (value instanceof Uint8Array ? { $bytes: [...value].join() } : value), 1)
}

/** The signing key comes back as the app keeps it: not extractable. */
export async function loadDatabase(json: string): Promise<void> {
  const { version, stores, texts }: Dump = JSON.parse(json, (_, value) =>
    value?.$bytes ? Uint8Array.from(value.$bytes.split(',')) : value,
  )
  for (const row of Object.values(stores).flatMap(({ rows }) => rows)) {
    const jwk = (row[1] as { $signer?: JsonWebKey }).$signer
    if (jwk) row[1] = await crypto.subtle.importKey('jwk', jwk, { name: 'ECDSA', namedCurve: 'P-256' }, false, ['sign'])
  }
  Object.assign(localStorage, texts)
  const opening = indexedDB.open('nodbell', version)
  opening.onupgradeneeded = () => {
    for (const [name, { keyPath, indexes, rows }] of Object.entries(stores)) {
      const store = opening.result.createObjectStore(name, { keyPath })
      for (const index of indexes) store.createIndex(...index)
      for (const [key, value] of rows) store.add(value, keyPath ? undefined : key)
    }
  }
  await new Promise((onsuccess, onerror) => Object.assign(opening, { onsuccess, onerror }))
  opening.result.close()
}
