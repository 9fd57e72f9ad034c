import * as v from 'valibot'
import { api, call, foundAccount, Name, parseCode, type Relay } from '#protocol'
import { type Database, read, write } from '../device/database.ts'
import { join } from '../device/device.ts'
import { ensureKeys } from '../device/keys.ts'
import { inviteIn } from '../ui/routes.ts'
import { t } from './words.ts'

export function parseName(typed: string): string {
  const name = v.safeParse(Name, typed.replace(/\s+/g, ' '))
  if (!name.success) throw new Error(t.firstRun.badName)
  return name.output
}

/** Spends the invite on a new account. A second try sends the same first entry, in case only the relay's reply was lost. */
export async function found(database: Database, relay: Relay, typedInvite: string, typedName: string): Promise<void> {
  const invite = parseCode(inviteIn(typedInvite))
  const name = parseName(typedName)
  const keys = await ensureKeys(database)
  let founding = await read(database, 'founding')
  if (founding?.name !== name) {
    const {
      self: { keys: _keys, ...self },
      ...rest
    } = await foundAccount(keys, name)
    founding = { self, name, ...rest }
    await write(database, 'founding', founding)
  }
  await call(relay, api.createAccount, { invite, entry: founding.entries[0] as string })
  await join(database, relay, { ...founding, self: { ...founding.self, keys } })
}
