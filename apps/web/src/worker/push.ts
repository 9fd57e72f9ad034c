import * as v from 'valibot'
import { api, extendRoster, hasCode, openPreview, PushData, pause, type Roster } from '#protocol'
import { type Device, nameOf } from '../device/device.ts'
import { offersAllow } from '../device/platform.ts'
import { changeEvent } from '../store/records.ts'
import { type StoredEvent, statusOf } from '../store/stored-event.ts'
import { subscribe } from '../store/subscription.ts'
import { type Context, openContext, tellPages } from './context.ts'
import { eventNote, type Note } from './notification.ts'
import { refresh } from './refresh.ts'
import { show } from './show.ts'
import { t } from './words.ts'

/** iOS ends the subscription of a worker that is slow to show something. */
const SHOW_MS = 5000
const ROSTER_MS = 2500

/** Always shows a notification: what the push says if that can be verified in time, and otherwise a generic text. */
export async function onPush(worker: ServiceWorkerGlobalScope, event: PushEvent): Promise<void> {
  const data = dataOf(event)
  const opening = openContext()
  const reading = opening.then((context) => context && data && noteOf(context, data)).catch(() => undefined)
  const note = (await Promise.race([reading, pause(SHOW_MS)])) ?? genericNote(data)
  await show(worker, note, data?.type === 'event' && data.reminder).catch(() => show(worker, genericNote(data)))

  await tellPages(worker, { id: note.id })
  const device = (await opening)?.device
  if (!device) return
  // The one that was just shown stays even if its request has ended: a push must leave something on the screen.
  await Promise.allSettled([data && device.call(api.reportShown, { id: data.push }), refresh(worker, device, note.id)])
}

export async function onSubscriptionChange({ registration }: ServiceWorkerGlobalScope): Promise<void> {
  const context = await openContext()
  if (!context?.settings.notifications) return
  await subscribe(context.device, registration.pushManager, (await context.device.call(api.about, {})).vapidKey)
}

/** Safari hands a declarative push over as a notification, and other browsers as its JSON. */
function dataOf(event: PushEvent & { notification?: Notification }): PushData | undefined {
  try {
    return v.parse(PushData, event.notification?.data ?? event.data?.json().notification.data)
  } catch {
    return undefined
  }
}

function genericNote(data: PushData | undefined): Note {
  if (data?.type === 'roster') return { title: 'nodbell', body: t.notification.rosterChanged, route: '#/members' }
  if (data?.type === 'test') return { title: 'nodbell', body: t.notification.test, route: '#/push' }
  if (!data) return { title: 'nodbell', body: t.notification.news, route: '#/' }
  const { id, urgency } = data
  return {
    title: 'nodbell',
    body: urgency === 'high' ? t.notification.needsYou : t.notification.news,
    route: `#/event/${id}`,
    id,
    tag: id,
  }
}

async function noteOf({ device, settings }: Context, data: PushData): Promise<Note | undefined> {
  if (data.type === 'roster') return settings.hideDetails ? undefined : rosterNote(device, data)
  if (data.type !== 'event' || !data.key || !data.preview) return undefined

  const sealed = { id: data.id, key: data.key, preview: data.preview }
  const { machine, ...opened } = await openPreview(device.self, await device.roster(), sealed).catch(async (error) => {
    if (!hasCode(error, 'old_head')) throw error
    return openPreview(device.self, await device.sync(undefined, AbortSignal.timeout(ROSTER_MS)), sealed)
  })
  const { preview } = opened
  const state = preview.request || preview.urgency === 'high' ? 'waiting' : 'noted'
  const fresh: StoredEvent = { ...opened, machine: machine.id, state, reachable: true, tag: '', createdAt: Date.now() }
  const event = (await changeEvent(device.database, data.id, (stored) => stored ?? fresh)) ?? fresh
  // A button answers the stored event, so the notification must be about that very one.
  if (event.preview.body !== preview.body || event.machine !== machine.id || machine.removedAt) return undefined

  const note = eventNote(data.id, await nameOf(device, machine), preview, {
    hideDetails: !!settings.hideDetails,
    offersAllow: offersAllow(settings),
    isReminder: data.reminder,
  })
  return statusOf(event, await device.roster()) === 'waiting' ? note : { ...note, actions: [] }
}

async function rosterNote(
  device: Device,
  { seq, entry }: { seq: number; entry?: string | undefined },
): Promise<Note | undefined> {
  const known = await device.roster()
  const catchUp = (): Promise<Roster> => device.sync(undefined, AbortSignal.timeout(ROSTER_MS))
  const roster =
    seq <= known.hashes.length ? known : entry ? await extendRoster(known, [entry]).catch(catchUp) : await catchUp()
  const member = [...roster.members, ...Object.values(roster.removed)].find(
    ({ addedAt, removedAt }) => addedAt === seq || removedAt === seq,
  )
  if (!member) return undefined
  const name = await nameOf(device, member)
  return {
    title: member.addedAt === seq ? t.notification.added(name) : t.notification.removed(name),
    body: t.notification.review,
    route: '#/members',
  }
}
