import { api, call, foundAccount, hasCode, parseCode, type Relay } from '#protocol'
import { type Database, read, write } from '../device/database.ts'
import { enrol, openDevice } from '../device/device.ts'
import { ensureKeys } from '../device/keys.ts'
import { parseName, rename } from '../device/name.ts'
import { inviteIn } from '../ui/routes.ts'
import { t } from './words.ts'

/** Spends the invite on a new account. Every try sends the same first entry, in case only the relay's reply was lost. */
export async function found(database: Database, relay: Relay, typedInvite: string, typedName: string): Promise<void> {
  const invite = parseCode(inviteIn(typedInvite))
  const name = parseName(typedName)
  const keys = await ensureKeys(database)
  let firstName = name
  await enrol(database, relay, async () => {
    let founding = await read(database, 'founding')
    if (!founding) {
      const {
        self: { keys: _keys, ...self },
        ...rest
      } = await foundAccount(keys, name)
      founding = { self, name, ...rest }
      await write(database, 'founding', founding)
    }
    await call(relay, api.createAccount, { invite, entry: founding.entries[0] as string, origin: relay.origin }).catch(
      (error) => {
        throw hasCode(error, 'wrong_origin') ? new Error(t.firstRun.wrongAddress(error.facts.detail ?? '')) : error
      },
    )
    firstName = founding.name
    return { ...founding, self: { ...founding.self, keys } }
  })
  const device = firstName !== name && (await openDevice(database, relay, async () => keys))
  // The account is there, so a failure is no reason to stay on this screen. The name can be changed under Members.
  if (device) await rename(device, device.self.id, name).catch(() => {})
}
