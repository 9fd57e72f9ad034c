import { anyMember, hasCode, NodbellError, sendAnswer } from '#protocol'
import { outcomeText } from '../cards/outcome-text.ts'
import { t as cardsWords } from '../cards/words.ts'
import { nameOf } from '../device/device.ts'
import { offersAllow } from '../device/platform.ts'
import { explain } from '../language/language.ts'
import { asIncoming } from '../store/records.ts'
import { statusOf } from '../store/stored-event.ts'
import type { NotificationData } from '../store/tidy.ts'
import { type Context, openContext, tellPages } from './context.ts'
import { refresh } from './refresh.ts'
import { show } from './show.ts'

export async function onPress(
  worker: ServiceWorkerGlobalScope,
  { notification, action }: NotificationEvent,
): Promise<void> {
  const { id, route = '#/' } = (notification.data ?? {}) as NotificationData
  notification.close()
  const context = id && (action === 'allow' || action === 'deny') ? await openContext() : undefined
  const event = id && (await context?.device.database.get('events', id))
  // The settings may have changed since the notification was shown.
  const isOffered = event && context && (action === 'deny' || (event.preview.oneTap && offersAllow(context.settings)))
  if (!isOffered) return open(worker, { id, route })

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
    await show(worker, { title: cardsWords.answer.notSent, body, route, tag: `unsent ${id}` })
  }
  await tellPages(worker)
}

async function howItEnded({ device, settings }: Context, id: string): Promise<string | undefined> {
  const roster = await device.roster()
  const event = await device.database.get('events', id)
  const status = event && statusOf(event, roster)
  if (!event || !status || status === 'waiting' || status === 'notice' || settings.hideDetails) return undefined
  const answerer = event.answer && anyMember(roster, event.answer.device)
  const name = answerer ? await nameOf(device, answerer) : ''
  return outcomeText(event, status, () => name).detail
}

async function open({ clients, registration }: ServiceWorkerGlobalScope, data: NotificationData): Promise<void> {
  const [page] = await clients.matchAll({ type: 'window' })
  if (!page) return void (await clients.openWindow(registration.scope + data.route))
  page.postMessage(data)
  await page.focus()
}
