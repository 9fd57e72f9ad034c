// Verifying what the relay sends. Whatever is not genuine is left out.
import {
  anyMember,
  api,
  type EventRecord,
  hasCode,
  type Incoming,
  type Member,
  type Roster,
  readAnswer,
  type Status,
  type StatusRecord,
  type UnsealedBody,
  unsealPreview,
  unsealReceipt,
  unsealStatus,
} from '#protocol'
import type { Device } from '../device/device.ts'
import type { Place } from './queries.ts'
import { bodyKey, type StoredEvent } from './stored-event.ts'
import { unsealShowable } from './unseal-body.ts'

export interface Verified {
  event: StoredEvent
  body: UnsealedBody | undefined
}

type Genuine = <T>(open: (roster: Roster) => Promise<T>) => Promise<T | undefined>

/** However many statements name a newer head, the relay is asked for it once. */
async function verifier(device: Device, signal?: AbortSignal): Promise<Genuine> {
  const roster = await device.roster()
  let newer: Promise<Roster> | undefined
  return async (open) => {
    try {
      return await open(roster)
    } catch (error) {
      if (hasCode(error, 'unreachable')) throw error
      if (!hasCode(error, 'old_head')) return undefined
      newer ??= device.sync(undefined, signal)
      return open(await newer).catch(() => undefined)
    }
  }
}

export async function verifyEvents(device: Device, records: EventRecord[], signal?: AbortSignal): Promise<Verified[]> {
  const { self } = device
  const genuine = await verifier(device, signal)
  const verifying = records.map(async (record): Promise<Verified[]> => {
    const opened = await genuine((roster) => unsealPreview(self, roster, record))
    if (!opened) return []
    const { state, reachable, tag, createdAt, answer: sealedAnswer, receipt: sealedReceipt, body: sealedBody } = record
    const [answer, receipt, body] = await Promise.all([
      sealedAnswer && genuine((roster) => readAnswer(self, roster, opened, sealedAnswer)),
      sealedReceipt && genuine((roster) => unsealReceipt(self, roster, opened, sealedReceipt)),
      sealedBody ? genuine(() => unsealShowable(opened, sealedBody)) : undefined,
    ])
    const event: StoredEvent = {
      ...opened,
      ...{ state, reachable, tag, createdAt, receipt },
      machine: opened.machine.id,
      answer: answer && { device: answer.device.id, decision: answer.decision, at: answer.at, hash: answer.hash },
    }
    return [{ event, body }]
  })
  return (await Promise.all(verifying)).flat()
}

/** An entry without a status stands for a conversation that was deleted. */
export async function verifyStatuses(
  device: Device,
  records: StatusRecord[],
  signal?: AbortSignal,
): Promise<{ place: Place; status?: Status }[]> {
  const genuine = await verifier(device, signal)
  const verifying = records.map(async ({ machine, conversation, status }) => {
    const place = { machine, thread: conversation }
    if (!status) return [{ place }]
    const opened = await genuine((roster) => unsealStatus(device.self, roster, { machine, conversation, status }))
    return opened ? [{ place, status: opened.status }] : []
  })
  return (await Promise.all(verifying)).flat()
}

/** From storage, or else from the relay. */
export async function loadBody(device: Device, event: StoredEvent): Promise<UnsealedBody> {
  const stored = await device.database.get('bodies', bodyKey(event))
  if (stored) return stored
  const body = await unsealShowable(event, (await device.call(api.readBody, { id: event.id })).body)
  const transaction = device.database.transaction(['events', 'bodies'], 'readwrite')
  const isStillHere = await transaction.objectStore('events').count(event.id)
  await Promise.all([isStillHere && transaction.objectStore('bodies').put(body, bodyKey(event)), transaction.done])
  return body
}

export function asIncoming(event: StoredEvent, roster: Roster): Incoming {
  return { ...event, machine: anyMember(roster, event.machine) as Member }
}
