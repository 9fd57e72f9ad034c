import { catalogue } from '../language/language.ts'

const en = {
  pairing: {
    first: {
      machine: 'On the machine where your agent works, run:',
      device: 'On the new device, open this address and choose "Join an existing account".',
    },
    byHand: 'Typing it by hand? Stop before the #. You will then compare 12 characters instead.',
    second: 'Scan or type the code that it shows.',
    scan: 'Scan the QR code',
    stopScan: 'Stop the camera',
    noCamera: 'The camera is blocked or missing. Type the code instead.',
    code: 'Pairing code',
    continue: 'Continue',
    confirm: 'Confirm',
    grants: {
      machine: 'This machine will be able to send you requests. It cannot read or approve those of others.',
      device: 'This device will be able to read and approve every request. Confirm only if it is yours.',
    },
  },
}

const ja: typeof en = {
  pairing: {
    first: {
      machine: 'エージェントを動かすマシンで、次を実行します。',
      device: '新しいデバイスでこのアドレスを開き、「既存のアカウントに参加」を選びます。',
    },
    byHand: '手で入力する場合、# 以降は省略できます。その場合は、あとで12文字を見比べます。',
    second: '表示されたコードを読み取るか、入力します。',
    scan: 'QR コードを読み取る',
    stopScan: 'カメラを止める',
    noCamera: 'カメラを使えません。コードを入力してください。',
    code: 'ペアリングコード',
    continue: '続ける',
    confirm: '追加する',
    grants: {
      machine:
        'このマシンからリクエストが届くようになります。ほかのマシンのリクエストを読んだり、承認したりはできません。',
      device:
        'このデバイスは、すべてのリクエストを読み、承認できるようになります。自分のデバイスの場合だけ追加してください。',
    },
  },
}

export const t = catalogue(en, ja)
