import * as v from 'valibot'
import { anyMember, hasCode, Id, NodbellError, nameOf, sendAnswer } from '#protocol'
import { mayHaveArrived, outcomeText } from '../cards/outcome-text.ts'
import { t as cardsWords } from '../cards/words.ts'
import { offersAllow } from '../device/platform.ts'
import { explain } from '../language/language.ts'
import { asIncoming } from '../store/records.ts'
import { statusOf } from '../store/stored-event.ts'
import type { NotificationData } from '../store/tray.ts'
import { type Context, openContext, tellPages } from './context.ts'
import { refresh } from './refresh.ts'
import { onReply } from './reply.ts'
import { showUnsent } from './show.ts'

export async function onPress(
  worker: ServiceWorkerGlobalScope,
  { notification, action, reply }: NotificationEvent & { reply?: string | null },
): Promise<void> {
  // WebKit drops a notification's data, and keeps its tag.
  const id = v.is(Id, notification.tag) ? notification.tag : undefined
  const route = (notification.data as NotificationData | null)?.route ?? (id ? `#/event/${id}` : '#/')
  notification.close()
  const context = id && action ? await openContext() : undefined
  const event = id && (await context?.device.database.get('events', id))
  if (context && event && action === 'reply' && reply?.trim())
    return onReply(worker, context, event, reply).finally(() => tellPages(worker))
  // The settings may have changed since the notification was shown.
  const isOffered =
    event &&
    context &&
    (action === 'deny' || (action === 'allow' && event.preview.oneTap && offersAllow(context.settings)))
  if (!isOffered) return open(worker, { route })

  const { device } = context
  try {
    const roster = await device.roster()
    if (statusOf(event, roster) !== 'waiting') throw new NodbellError('request_closed')
    await sendAnswer(device, asIncoming(event, roster), { kind: action as 'allow' | 'deny' })
    await refresh(worker, device)
  } catch (error) {
    const isStale = hasCode(error, 'already_answered', 'request_closed')
    if (isStale) await refresh(worker, device)
    const body = (isStale && (await howItEnded(context, event.id))) || explain(error)
    const title = mayHaveArrived(error) ? cardsWords.statuses.unconfirmed[0] : cardsWords.answer.notSent
    await showUnsent(worker, context.settings, event.id, { title, body, route })
  }
  await tellPages(worker)
}

async function howItEnded({ device, settings }: Context, id: string): Promise<string | undefined> {
  const roster = await device.roster()
  const event = await device.database.get('events', id)
  const status = event && statusOf(event, roster)
  if (!event || !status || status === 'waiting' || status === 'notice' || settings.hideDetails) return undefined
  const answerer = event.answer && anyMember(roster, event.answer.device)
  const name = answerer ? await nameOf(device.self, answerer) : ''
  return outcomeText(event, status, () => name).detail
}

async function open({ clients, registration }: ServiceWorkerGlobalScope, data: NotificationData): Promise<void> {
  const [page] = await clients.matchAll({ type: 'window' })
  if (!page) return void (await clients.openWindow(registration.scope + data.route))
  page.postMessage(data)
  await page.focus()
}
