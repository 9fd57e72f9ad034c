import { catalogue } from '../language/language.ts'

const en = {
  badName: 'A name is one line of up to 64 visible characters. Type another.',
  keys: {
    unreadable:
      "This device's keys cannot be read, and were left as they are. Unlock the device, leave private browsing or Lockdown Mode, and try again.",
  },
}

const ja: typeof en = {
  badName: '名前は、見える文字だけの1行（64文字まで）で入力してください。',
  keys: {
    unreadable:
      'このデバイスの鍵を読み取れません。鍵はそのまま残してあります。ロックを解除し、プライベートブラウズやロックダウンモードをやめてから、やり直してください。',
  },
}

export const t = catalogue(en, ja)
