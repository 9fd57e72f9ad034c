// Calls every route of the relay once, as members do, and times the exchange alone.
import { createECDH, randomBytes } from 'node:crypto'
import {
  API_ROOT,
  api,
  type Connection,
  connect,
  defaultPreferences,
  headOf,
  limits,
  proveMembership,
  type Relay,
  randomId,
  sendAnswer,
  unsealPreview,
} from '#protocol'
import { addMember, commandBody, firstDevice, send } from '../../test/rigs/members.ts'
import { sendReceipt } from '../../test/rigs/sending.ts'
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
  await phone.call(api.readMembers, {})
  const { nonce } = await machine.call(api.nonce, {})
  await machine.call(api.compareRosters, {
    proof: await proveMembership(machine.self, await machine.roster(), { nonce, origin }),
    entries: [],
  })
  variant = ', first statuses'
  let statusCursor = 0
  for (let more = true; more; ) {
    const inbox = await phone.call(api.readInbox, { known: {}, seq: 0, deletions: 0, statusCursor, wait: false })
    ;[statusCursor, more] = [inbox.statusCursor, inbox.statuses.length > 0]
  }
  variant = ''

  const { id, thread } = await lifeOfRequest(phone, machine, statusCursor)
  await remoteControl(phone, machine)
  await pushSettings(phone, pushOrigin)
  const need = await send(machine, { request: false, conversation: thread }, {})
  await phone.call(api.dismissEvent, { id: need.draft.id })
  await phone.call(api.deleteEvent, { id })
  await phone.call(api.deleteThread, { id: need.preview.thread })

  variant = ', whole body'
  const long = await send(machine, { request: false, urgency: 'none', body: commandBody(textOf(size)) })
  await phone.call(api.readBody, { id: long.draft.id })
  variant = ''
  await machine.call(api.closeLink, { id: machine.self.id })
  variant = ', a removal'
  await phone.append({ op: 'remove', member: machine.self.id })
  variant = ''
  await (await firstDevice(relay, await site.invite())).call(api.deleteAccount, {})

  const unvisited = routes.filter(({ name }) => !timings.has(name))
  if (unvisited.length > 0) throw new Error(`The tour left out ${unvisited.map(({ name }) => name).join(', ')}.`)
  return timings
}

async function lifeOfRequest(
  phone: Connection,
  machine: Connection,
  statusCursor: number,
): Promise<{ id: string; thread: string }> {
  const thread = randomId()
  const { id } = (await send(machine, { conversation: thread }, { holdMs: 60_000 })).draft
  const { changed, head } = await phone.call(api.readInbox, {
    known: {},
    seq: 0,
    deletions: 0,
    statusCursor,
    wait: false,
  })
  const record = changed.find((other) => other.id === id) as (typeof changed)[0]
  await phone.call(api.readHistory, { before: record })
  await phone.call(api.readBody, { id })
  await sendAnswer(phone, await unsealPreview(phone.self, await phone.roster(), record), { kind: 'allow' })
  await machine.call(api.pollLink, {
    id: machine.self.id,
    version: 'bench',
    seq: head.seq,
    seen: [],
    read: [],
    wait: true,
  })
  await sendReceipt(machine, id, { state: 'withdrawn', reason: 'terminal' })
  await machine.call(api.readDeliveries, { id })
  return { id, thread }
}

async function remoteControl(phone: Connection, machine: Connection): Promise<void> {
  const [link, channel, file] = [machine.self.id, randomId(), randomId()]
  const noise = (bytes: number): string => randomBytes(bytes).toString('base64url')
  const envelope = { key: noise(113), box: noise(2000) }
  await phone.call(api.putInstruction, { id: link, machine: link, message: randomId(), envelope })
  const report = { type: 'report', id: randomId(), device: phone.self.id, channel, envelope } as const
  await machine.call(api.sendBatch, { id: link, head: headOf(await machine.roster()), items: [report] })
  await phone.call(api.readReports, { id: channel, read: [] })
  await phone.call(api.putFilePiece, { id: file, index: 0, piece: noise(limits.filePieceBytes) })
  await machine.call(api.readFilePiece, { id: file, index: 0 })
  await machine.call(api.deleteFile, { id: file })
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
  await phone.call(api.readRings, {})
  await phone.call(api.reportUse, { holdMs: 0 })
  await phone.call(api.unsubscribe, {})
}
