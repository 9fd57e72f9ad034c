import { catalogue } from '../language/language.ts'

const en = {
  keys: {
    unreadable:
      "This device's keys cannot be read, and were left as they are. Unlock the device, leave private browsing or Lockdown Mode, and try again.",
  },
}

const ja: typeof en = {
  keys: {
    unreadable:
      'このデバイスの鍵を読み取れません。鍵はそのまま残してあります。ロックを解除し、プライベートブラウズやロックダウンモードをやめてから、やり直してください。',
  },
}

export const t = catalogue(en, ja)
