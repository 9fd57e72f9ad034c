// Accounts by the hundred. Members join by a signed roster entry, without the pairing that leads up to one.
import { randomBytes } from 'node:crypto'
import {
  api,
  type Connection,
  call,
  connect,
  fetchTransport,
  foundAccount,
  generateKeys,
  type MemberStore,
  memoryStore,
  type Relay,
  type Role,
  sealName,
} from '#protocol'
import { repeat } from '../measure/statistics.ts'
import type { Site } from './site.ts'

export type Member = Connection & { store: MemberStore }
export type Account = { phone: Member; devices: Member[]; machines: Member[] }

/** The relay as seen through a proxy, by someone with an address of their own. The address is only ever a header. */
export function fromOwnAddress(origin: string): Relay {
  const forwarded = { 'x-forwarded-for': `10.${randomBytes(3).join('.')}` }
  return {
    origin,
    transport: (request) => fetchTransport({ ...request, headers: { ...request.headers, ...forwarded } }),
  }
}

export async function enrol(phone: Member, role: Role): Promise<Member> {
  const keys = await generateKeys({ exportable: true })
  const name = await sealName(phone.self.accountKey, role)
  const roster = await phone.append({ op: 'add', role, signKey: keys.signKey, sealKey: keys.sealKey, name })
  const self = { ...phone.self, id: roster.members.at(-1)?.id as string, keys }
  const store = memoryStore({ roster, entries: await phone.store.loadEntries() })
  return { ...connect(self, fromOwnAddress(phone.relay.origin), store), store }
}

export async function openAccount(site: Site, { devices = 2, machines = 0 } = {}): Promise<Account> {
  const relay = fromOwnAddress(site.relay.origin)
  const membership = await foundAccount(await generateKeys({ exportable: true }), 'Phone')
  await call(relay, api.createAccount, { invite: await site.invite(), entry: membership.entries[0] as string })
  const store = memoryStore(membership)
  const phone = { ...connect(membership.self, relay, store), store }
  return {
    phone,
    devices: [phone, ...(await repeat(devices - 1, () => enrol(phone, 'device')))],
    machines: await repeat(machines, () => enrol(phone, 'machine')),
  }
}

const SIDE_BY_SIDE = 10

/** Each has two devices. `count` is a multiple of ten. */
export async function openAccounts(site: Site, count: number, machines: number): Promise<Account[]> {
  const lane = (): Promise<Account[]> => repeat(count / SIDE_BY_SIDE, () => openAccount(site, { machines }))
  return (await Promise.all(Array.from({ length: SIDE_BY_SIDE }, lane))).flat()
}
