import * as v from 'valibot'
import {
  anyMember,
  api,
  everyMember,
  extendRoster,
  hasCode,
  hashOfEntry,
  nameOf,
  PushData,
  pause,
  type Roster,
  SECOND,
  seqOf,
  unsealPreview,
} from '#protocol'
import type { Device } from '../device/device.ts'
import { offersAllow } from '../device/platform.ts'
import { storePushed } from '../store/catch-up.ts'
import { conversationKey } from '../store/conversations.ts'
import { isEndOfTurn, statusOf } from '../store/stored-event.ts'
import { subscribe } from '../store/subscription.ts'
import { PLAIN_TITLE } from '../store/tray.ts'
import { type Context, openContext, tellPages } from './context.ts'
import { eventNote, type Note } from './notification.ts'
import { refresh } from './refresh.ts'
import { replyActions } from './reply.ts'
import { show } from './show.ts'
import { t } from './words.ts'

/** After this long, a notification that says less is better than none. */
const SHOW_MS = 4 * SECOND
const ROSTER_MS = 2.5 * SECOND
/** Another tab may hold the database. The ring then goes without the buttons, which need the event stored. */
const STORE_MS = SECOND
/** WebKit ends a worker after about 12 seconds. */
const HANDLER_MS = 7 * SECOND
/** WebKit shows the replacement for a declarative push only once the handler has ended. */
const AFTER_SHOWING_MS = 0.7 * SECOND

type DeclarativePushEvent = PushEvent & { notification?: Notification | null }

/** Always shows a notification: what the push says if that can be verified in time, and otherwise a generic text. */
export async function onPush(worker: ServiceWorkerGlobalScope, event: DeclarativePushEvent): Promise<void> {
  const deadline = pause(HANDLER_MS)
  const data = dataOf(event)
  const opening = openContext()
  const reading = opening.then((context) => context && data && noteOf(context, data)).catch(() => undefined)
  const note = (await Promise.race([reading, pause(SHOW_MS)])) ?? genericNote(data)
  const showing = show(worker, note, data?.type === 'event' && data.reminder).catch(() =>
    show(worker, genericNote(data)),
  )
  await Promise.race([showing, deadline])

  async function afterShowing(): Promise<void> {
    await tellPages(worker)
    const device = (await opening)?.device
    if (!device) return
    // The one that was just shown stays even if its request has ended: a push must leave something on the screen.
    await Promise.allSettled([
      data && device.call(api.reportShown, { id: data.push }),
      refresh(worker, device, note.tag),
    ])
  }
  await Promise.race([afterShowing(), event.notification ? pause(AFTER_SHOWING_MS) : deadline])
}

export async function onSubscriptionChange({ registration }: ServiceWorkerGlobalScope): Promise<void> {
  const context = await openContext()
  if (!context?.settings.notifications) return
  await subscribe(context.device, registration.pushManager, (await context.device.call(api.about, {})).vapidKey)
}

/** Safari hands a declarative push over as a notification, and other browsers as its JSON. */
function dataOf(event: DeclarativePushEvent): PushData | undefined {
  try {
    return v.parse(PushData, event.notification?.data ?? event.data?.json().notification.data)
  } catch {
    return undefined
  }
}

function genericNote(data: PushData | undefined): Note {
  const words = t.notification
  const title = PLAIN_TITLE
  switch (data?.type) {
    case 'event':
      return {
        title,
        body: data.urgency === 'high' ? words.needsYou : words.news,
        route: `#/event/${data.id}`,
        tag: data.id,
      }
    case 'roster':
      return { title, body: words.rosterChanged, route: '#/members' }
    case 'outdated':
      return { title, body: words.outdated, route: '#/members' }
    case 'test':
      return { title, body: words.test, route: '#/push' }
    default:
      return { title, body: words.news, route: '#/' }
  }
}

async function noteOf({ device, settings }: Context, data: PushData): Promise<Note | undefined> {
  if (data.type === 'roster') return settings.hideDetails ? undefined : rosterNote(device, data)
  if (data.type === 'outdated' && !settings.hideDetails) {
    const machine = anyMember(await device.roster(), data.machine)
    return machine && { ...genericNote(data), title: await nameOf(device.self, machine) }
  }
  if (data.type !== 'event' || !data.key || !data.preview) return undefined

  const sealed = { id: data.id, key: data.key, preview: data.preview }
  const opened = await unsealPreview(device.self, await device.roster(), sealed).catch(async (error) => {
    if (!hasCode(error, 'old_head')) throw error
    return unsealPreview(device.self, await device.sync(undefined, AbortSignal.timeout(ROSTER_MS)), sealed)
  })
  const { machine, preview } = opened
  const roster = await device.roster()
  const event = await Promise.race([storePushed(device.database, opened).catch(() => undefined), pause(STORE_MS)])
  // A button answers the stored event, so the notification must be about that very one.
  if (machine.removedAt || (event && (event.preview.body !== preview.body || event.machine !== machine.id)))
    return undefined

  const note = eventNote(data.id, await nameOf(device.self, machine), preview, {
    hideDetails: !!settings.hideDetails,
    offersAllow: offersAllow(settings),
    isReminder: data.reminder,
  })
  if (event && statusOf(event, roster) === 'waiting') return note
  const summary = event && (await device.database.get('summaries', conversationKey(event)))
  const route = event && isEndOfTurn(preview) ? `#/conversation/${conversationKey(event)}` : note.route
  return { ...note, route, actions: event && !settings.hideDetails ? replyActions(preview, summary?.status) : [] }
}

async function rosterNote(
  device: Device,
  { seq: atRelay, entry }: { seq: number; entry?: string | undefined },
): Promise<Note | undefined> {
  const known = await device.roster()
  const catchUp = (): Promise<Roster> => device.sync(undefined, AbortSignal.timeout(ROSTER_MS))
  const roster =
    atRelay <= known.hashes.length ? known : entry ? await extendRoster(known, [entry]).catch(catchUp) : await catchUp()
  // After a fork, this device may have the entries in another order than the relay.
  const seq = entry ? seqOf(roster, await hashOfEntry(entry)) : atRelay
  const member = everyMember(roster).find(({ addedAt, removedAt }) => addedAt === seq || removedAt === seq)
  if (!member) return undefined
  const name = await nameOf(device.self, member)
  return {
    title: member.addedAt === seq ? t.notification.added(name) : t.notification.removed(name),
    body: t.notification.review,
    route: '#/members',
  }
}
