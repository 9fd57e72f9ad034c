// The client side of the link's socket, for callers that run in Node. The installed shell hook uses curl instead.
import { lstatSync } from 'node:fs'
import { join } from 'node:path'
import { isSafe, type Place } from './place.ts'
import { SILENCE_MS } from './wire.ts'

export interface Calling {
  signal?: AbortSignal | undefined
  /** Is called with the first line of a reply, which arrives long before the result. */
  onBegin?(line: string): void
}

/**
 * A socket's path is limited to about 100 bytes, so this changes into its folder and uses a relative name. That is safe
 * because binding and connecting happen synchronously.
 */
export function fromInside<T>({ folder }: Place, use: () => T): T {
  let before = '/'
  try {
    before = process.cwd()
  } catch {
    // The caller's own directory has been deleted.
  }
  process.chdir(folder)
  try {
    return use()
  } finally {
    process.chdir(before)
  }
}

export function hasSocket(place: Place): boolean {
  return isSafe(place) && lstatSync(join(place.folder, place.socket), { throwIfNoEntry: false })?.isSocket() === true
}

/** Resolves to the last line of the link's reply, or to undefined if there is no link, or it died, hung or refused the call. */
export function callLink(place: Place, path: string, body: string, calling: Calling = {}): Promise<string | undefined> {
  if (!hasSocket(place)) return Promise.resolve(undefined)
  const { request } = process.getBuiltinModule('node:http')
  const socket = fromInside(place, () => process.getBuiltinModule('node:net').connect(place.socket))
  return new Promise((resolve) => {
    const fail = (): void => resolve(void socket.destroy())
    socket.setTimeout(SILENCE_MS, fail)
    const options = { createConnection: () => socket, method: 'POST', path, signal: calling.signal }
    request(options, (response) => {
      let [last, hasBegun] = ['', false]
      response.on('error', fail).on('end', () => resolve(response.statusCode === 200 ? last : undefined))
      response.setEncoding('utf8').on('data', (text: string) => {
        const lines = (last + text).split('\n')
        last = lines.pop() as string
        if (!hasBegun && lines.length > 0) calling.onBegin?.(lines[0] as string)
        hasBegun ||= lines.length > 0
      })
    })
      .on('error', fail)
      .end(body)
  })
}
