import { limits, type Preferences, type PushData } from '#protocol'

/** What RFC 8291 adds: a header of 86 bytes, a delimiter and a tag. */
const ENCRYPTION_BYTES = 103
const FULL_BYTES = limits.pushWireBytes - ENCRYPTION_BYTES
const LEAN_BYTES = 1024

/** What the system shows when the app's worker cannot run, or cannot open the preview. */
const texts = {
  en: {
    high: 'Your agent needs you.',
    reminder: 'Your agent is still waiting for you.',
    normal: 'Your agent has news.',
    roster: 'A device was added to your account, or removed from it.',
    outdated: 'A machine cannot ring until nodbell is upgraded on it.',
    test: 'Notifications work on this device.',
  },
  ja: {
    high: 'エージェントが応答を待っています。',
    reminder: 'エージェントがまだ応答を待っています。',
    normal: 'エージェントからお知らせがあります。',
    roster: 'アカウントのデバイスが追加または削除されました。',
    outdated: 'nodbell を更新するまで通知を送れないマシンがあります。',
    test: 'このデバイスで通知を受け取れます。',
  },
}

export interface Wrapping {
  app: string
  language: Preferences['language']
  /** Leave out the sealed parts, as for a push service that found them too large. */
  lean: boolean
}

/** A Declarative Web Push message, padded to one of two sizes so that a push service learns nothing from its length. */
export function pushMessage(data: PushData, wrapping: Wrapping): Buffer {
  const { app, language, lean } = wrapping
  const isEvent = data.type === 'event'
  const text = !isEvent ? data.type : data.reminder ? 'reminder' : data.urgency === 'high' ? 'high' : 'normal'
  const json = JSON.stringify({
    web_push: 8030,
    // WebKit has read `mutable` from each of these two places.
    mutable: true,
    notification: {
      title: 'nodbell',
      body: texts[language][text],
      lang: language,
      navigate: isEvent ? `${app}/#/event/${data.id}` : `${app}/`,
      tag: isEvent ? data.id : data.push,
      mutable: true,
      data: lean ? { ...data, key: undefined, preview: undefined, entry: undefined } : data,
    },
  })
  const length = Buffer.byteLength(json)
  if (length > FULL_BYTES && !lean) return pushMessage(data, { ...wrapping, lean: true })
  const message = Buffer.alloc(lean && length <= LEAN_BYTES ? LEAN_BYTES : FULL_BYTES, ' ')
  message.write(json)
  return message
}
