import { catalogue } from '../language/language.ts'

const en = {
  subscription: {
    timedOut:
      "The browser's push service did not answer. Check the network, and that the browser may use push messaging.",
  },
}

const ja: typeof en = {
  subscription: {
    timedOut:
      'ブラウザーのプッシュサービスが応答しません。ネットワークと、ブラウザーのプッシュ設定を確認してください。',
  },
}

export const t = catalogue(en, ja)
