import { hostname } from 'node:os'
import { type Connection, connect, importKeys, NodbellError, passedThrough } from '#protocol'
import { Problem } from '../system/problem.ts'
import { relayAt } from './network.ts'
import { type Pairing, readPairing } from './pairing-file.ts'
import { fileStore } from './store.ts'
import { words } from './words.ts'

export interface Machine extends Connection {
  pairing: Pairing
  /** This host's name, where that tells it apart from others that share the machine's identity. */
  host: string | undefined
}

/** Undefined when the machine is not paired. Makes no call to the relay. */
export async function loadMachine(pairing: Pairing | undefined = readPairing()): Promise<Machine | undefined> {
  if (!pairing) return undefined
  const { account, id, accountKey, head } = pairing
  const self = { account, id, accountKey, keys: await importKeys(pairing.keys) }
  const connection = connect(self, relayAt(pairing.relay, pairing.network), fileStore(pairing))
  return {
    ...connection,
    pairing,
    host: process.env.NODBELL_HOST || (pairing.host === hostname() ? undefined : hostname()),
    // A host that starts from a secret must catch up to the head in it before it does anything.
    atHead: (work, signal) =>
      connection.atHead((roster) => {
        if (passedThrough(roster, head)) return work(roster)
        throw new NodbellError('old_head')
      }, signal),
  }
}

export async function requireMachine(): Promise<Machine> {
  const machine = await loadMachine()
  if (!machine) throw new Problem(words.notPaired)
  return machine
}
