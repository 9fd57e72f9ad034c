import { catalogue, pair } from '../language/language.ts'

const en = {
  clear: pair(
    'Nothing is silencing this device',
    'Notifications are on, with no snooze, quiet hours or mute in force.',
  ),
  lastEvents: 'The last events',
  none: 'Nothing has tried to ring this device yet.',
  hint: 'What you type to an agent never rings. If an event is missing here, run "nodbell doctor" on its machine.',
  devices: 'Devices',
  on: 'Notifications on',
  off: 'Notifications off',
  quiet: 'Quiet for now',
  test: 'Send a test',
  lastPush: 'Last push',
  otherPush: 'A test, or news of the account',
  unmute: 'Unmute this conversation',
  verdicts: {
    rang: (span: string): string => `Rang after ${span}`,
    silenced: 'Silenced',
    held: 'Not sent yet',
    dropped: 'Over before it rang',
    refused: 'Refused by the push service',
    retrying: pair('Not sent yet', 'The push service is not answering. The relay keeps trying.'),
    accepted: pair(
      'Sent, and not reported as shown',
      'If it did not ring, check the focus mode, battery saver and notification settings of the device.',
    ),
    gone: pair('The subscription had ended', 'The app subscribes again when it is next opened on that device.'),
    unsubscribed: pair('Notifications were off', ''),
    expired: pair(
      'Given up',
      'The relay could not reach the push service in time. Its operator should check its network.',
    ),
  },
  causes: {
    machine_muted: 'Its machine was muted.',
    conversation_muted: 'Its conversation was muted.',
    quiet_hours: 'It came during quiet hours.',
    snooze: 'It came during a snooze.',
    typing: 'Its machine held it, because you were typing there or another hook could still answer.',
    in_use: 'It was held while you used the app.',
  },
  refusals: {
    key: "The push service does not accept the relay's signature. Subscribe again. If that does not help, the relay's operator should check its clock and NODBELL_PUBLIC_URL.",
    other: "Subscribe again. If that does not help, show this reason to the relay's operator.",
  },
}

const ja: typeof en = {
  clear: [
    'このデバイスの通知を止めているものはありません',
    '通知はオンです。一時停止、おやすみ時間、ミュートも働いていません。',
  ],
  lastEvents: '最近のイベント',
  none: 'このデバイスへの通知はまだありません。',
  hint: 'プロンプトは通知されません。ここに無いイベントについては、そのマシンで「nodbell doctor」を実行してください。',
  devices: 'デバイス',
  on: '通知オン',
  off: '通知オフ',
  quiet: '通知を休止中',
  test: 'テスト通知を送る',
  lastPush: '最後の通知',
  otherPush: 'テスト、またはアカウントのお知らせ',
  unmute: 'この会話のミュートを解除',
  verdicts: {
    rang: (span) => `${span}後に通知しました`,
    silenced: '通知を止めました',
    held: 'まだ送信していません',
    dropped: '通知する前に終わりました',
    refused: 'プッシュサービスに拒否されました',
    retrying: ['まだ送信していません', 'プッシュサービスが応答しません。リレーが再試行しています。'],
    accepted: [
      '送信済みですが、表示の報告がありません',
      '届かなかった場合は、デバイスの集中モード、省電力設定、通知設定を確認してください。',
    ],
    gone: ['登録が失効していました', 'そのデバイスで次にアプリを開くと、自動で登録し直します。'],
    unsubscribed: ['通知がオフでした', ''],
    expired: [
      '送信を断念しました',
      '期限内にプッシュサービスへ接続できませんでした。リレーの管理者はネットワークを確認してください。',
    ],
  },
  causes: {
    machine_muted: 'マシンがミュート中でした。',
    conversation_muted: '会話がミュート中でした。',
    quiet_hours: 'おやすみ時間中でした。',
    snooze: '一時停止中でした。',
    typing: 'ターミナルで入力中だったか、ほかのフックが応答する可能性があったため、マシンが保留しました。',
    in_use: 'アプリを使用中だったため、保留しました。',
  },
  refusals: {
    key: 'プッシュサービスがリレーの署名を受け付けません。登録し直してください。直らない場合は、リレーの管理者が時計と NODBELL_PUBLIC_URL を確認してください。',
    other: '登録し直してください。直らない場合は、この理由をリレーの管理者に伝えてください。',
  },
}

export const t = catalogue(en, ja)
