import { catalogue } from '../language/language.ts'

const en = {
  subscription: {
    noService:
      'This browser has no working push service, as with Edge on Android. Add nodbell as a device in Chrome or Firefox.',
    timedOut:
      "The browser's push service did not answer. Check the network, and that the browser may use push messaging.",
  },
}

const ja: typeof en = {
  subscription: {
    noService:
      'このブラウザーには使えるプッシュサービスがありません（Android 版 Edge など）。Chrome か Firefox で nodbell をデバイスとして追加してください。',
    timedOut:
      'ブラウザーのプッシュサービスが応答しません。ネットワークと、ブラウザーのプッシュ設定を確認してください。',
  },
}

export const t = catalogue(en, ja)
