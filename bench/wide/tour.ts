// Calls every route of the relay once, as members do, and times the exchange alone.
import { createECDH, randomBytes } from 'node:crypto'
import {
  API_ROOT,
  api,
  type Connection,
  connect,
  defaultPreferences,
  openPreview,
  type Relay,
  randomId,
  sendAnswer,
  sendReceipt,
} from '#protocol'
import { addMember, commandBody, firstDevice, send } from '../../test/rigs/members.ts'
import { type Account, fromOwnAddress } from '../stage/accounts.ts'
import type { Site } from '../stage/site.ts'
import type { Timings } from './growth.ts'
import { type Size, textOf } from './sizes.ts'

const routes = Object.entries(api).map(([name, { method, path }]) => ({
  name,
  pattern: new RegExp(`^${method} .*${API_ROOT}${path.replace(':id', '[^/]+')}$`),
}))

export async function tour(site: Site, account: Account, size: Size, pushOrigin: string): Promise<Timings> {
  const timings: Timings = new Map()
  let variant = ''
  const { origin, transport } = fromOwnAddress(site.relay.origin)
  const relay: Relay = {
    origin,
    async transport(request) {
      const started = performance.now()
      const response = await transport(request)
      const name = routes.find(({ pattern }) => pattern.test(`${request.method} ${request.url}`))?.name + variant
      if (!timings.has(name)) timings.set(name, performance.now() - started)
      return response
    },
  }
  const phone = connect(account.phone.self, relay, account.phone.store)
  const machine = await addMember(phone, 'machine')
  await machine.call(api.about, {})
  await machine.call(api.readRoster, { after: 1 })

  const { id, thread } = await lifeOfRequest(phone, machine)
  await pushSettings(phone, pushOrigin)
  const need = await send(machine, { request: false, conversation: thread }, {})
  await phone.call(api.dismissEvent, { id: need.draft.id })
  await phone.call(api.deleteEvent, { id })
  await phone.call(api.deleteThread, { id: need.preview.thread })

  variant = ', whole body'
  const long = await send(machine, { request: false, urgency: 'none', body: commandBody(textOf(size)) })
  await phone.call(api.readBody, { id: long.draft.id })
  variant = ', a removal'
  await phone.append({ op: 'remove', member: machine.self.id })
  variant = ''
  await (await firstDevice(relay, await site.invite())).call(api.deleteAccount, {})

  const unvisited = routes.filter(({ name }) => !timings.has(name))
  if (unvisited.length > 0) throw new Error(`The tour left out ${unvisited.map(({ name }) => name).join(', ')}.`)
  return timings
}

async function lifeOfRequest(phone: Connection, machine: Connection): Promise<{ id: string; thread: string }> {
  const thread = randomId()
  const { id } = (await send(machine, { conversation: thread }, { holdMs: 60_000 })).draft
  await machine.call(api.holdEvent, { id, holdMs: 60_000 })
  await machine.call(api.shareEvent, { id, keys: {} })
  const { changed, head } = await phone.call(api.readInbox, { known: {}, seq: 0, deletions: 0, wait: false })
  const record = changed.find((other) => other.id === id) as (typeof changed)[0]
  await phone.call(api.readHistory, { before: record })
  await phone.call(api.readBody, { id })
  await sendAnswer(phone, await openPreview(phone.self, await phone.roster(), record), { kind: 'allow' })
  await machine.call(api.waitForAnswer, { id, seq: head.seq })
  await sendReceipt(machine, id, { state: 'withdrawn', reason: 'terminal' })
  await machine.call(api.readDeliveries, { id })
  return { id, thread }
}

async function pushSettings(phone: Connection, pushOrigin: string): Promise<void> {
  const keys = {
    p256dh: createECDH('prime256v1').generateKeys('base64url'),
    auth: randomBytes(16).toString('base64url'),
  }
  await phone.call(api.subscribe, { endpoint: `${pushOrigin}/${randomId()}`, ...keys })
  await phone.call(api.putPreferences, { preferences: defaultPreferences })
  await phone.call(api.readPreferences, {})
  await phone.call(api.reportShown, { id: (await phone.call(api.testPush, { id: phone.self.id })).push })
  await phone.call(api.readPushStatus, {})
  await phone.call(api.unsubscribe, {})
}
