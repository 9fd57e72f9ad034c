import { catalogue, pair, plural } from '../language/language.ts'

const en = {
  settings: {
    ring: 'Ring on this device',
    hideDetails: 'Hide details',
    hideDetailsHint: 'Notifications say only that an agent needs you.',
    allowButton: 'Allow on notifications',
    allowButtonHint: 'For short commands with no warning. The button may work while the device is locked.',
    quiet: 'Quiet',
    quietHint: 'Everything still reaches the app. When the quiet time ends, unanswered requests ring once.',
    snooze: 'Snooze',
    quietHours: 'Quiet hours',
    from: 'From',
    to: 'To',
    sameTimes: 'Quiet hours cannot begin and end at the same time. Choose another, or turn notifications off.',
    saving: 'Saving… Until the relay has it, the earlier setting holds.',
    reminder: 'Reminder',
    reminderHint: 'Rings once more if you have not answered.',
    mute: 'Machines',
    muteHint: 'To mute one conversation, open it and tap the bell.',
    muteNamed: (name: string): string => `Mute ${name}`,
    unmuteAll: (count: number): string => `Unmute ${plural(count, 'conversation')}`,
    app: 'App',
    language: 'Language',
    automatic: 'Automatic',
    keyboard: 'Keyboard',
    keyboardHint:
      'J and K move down and up, H and L between the list and the conversation, R to the message box. / searches, Esc goes Home, and Ctrl+Enter sends what you typed.',
    account: 'Account',
    relay: 'Relay',
    sameOrigin: pair(
      'The relay also serves this app',
      'Its data and traffic reveal nothing and can approve nothing. But whoever controls its host or its TLS could change this app, and act as this device. To rule that out, serve the app from elsewhere with "nodbell-relay export-web".',
    ),
    otherOrigin: pair(
      'This app is served apart from the relay',
      "Not even the relay's host can read or approve anything. You trust whoever serves this app.",
    ),
    deleteAccount: 'Delete account',
    deleteAccountTitle: 'Delete the account?',
    deleteAccountText:
      'Its history and members go from the relay, and this device is erased. To start again you need a new invite.',
  },
}

const ja: typeof en = {
  settings: {
    ring: 'このデバイスに通知',
    hideDetails: '内容を隠す',
    hideDetailsHint: '通知には、対応待ちがあることだけを表示します。',
    allowButton: '通知から許可',
    allowButtonHint: '警告のない短いコマンドが対象です。ロック中でも押せる場合があります。',
    quiet: '通知の休止',
    quietHint: '休止中もアプリには届きます。対応待ちのものは、休止が終わると1回通知されます。',
    snooze: '一時停止',
    quietHours: 'おやすみ時間',
    from: '開始',
    to: '終了',
    sameTimes: '開始と終了を同じ時刻にはできません。別の時刻を選ぶか、通知をオフにしてください。',
    saving: '保存しています… リレーに届くまでは、以前の設定のままです。',
    reminder: '再通知',
    reminderHint: '未対応なら、もう1回だけ通知します。',
    mute: 'マシン',
    muteHint: '会話ごとにミュートするには、会話を開いてベルをタップします。',
    muteNamed: (name) => `${name} をミュート`,
    unmuteAll: (count) => `${count}件の会話のミュートを解除`,
    app: 'アプリ',
    language: '言語',
    automatic: '自動',
    keyboard: 'キーボード',
    keyboardHint:
      'J と K で上下に、H と L で一覧と会話の間を、R でメッセージ欄へ移動します。/ で検索、Esc でホームへ、Ctrl+Enter で入力内容を送信します。',
    account: 'アカウント',
    relay: 'リレー',
    sameOrigin: [
      'このアプリはリレーから配信されています',
      'リレーのデータや通信からは、内容を読むことも承認することもできません。ただし、そのホストや TLS を管理する人は、アプリを書き換えてこのデバイスになりすませます。これを防ぐには、「nodbell-relay export-web」でアプリを別の場所から配信してください。',
    ],
    otherOrigin: [
      'このアプリはリレーとは別に配信されています',
      'リレーのホストの管理者でも、内容を読んだり承認したりはできません。信頼が必要なのは、このアプリの配信元です。',
    ],
    deleteAccount: 'アカウントを削除',
    deleteAccountTitle: 'アカウントを削除しますか？',
    deleteAccountText:
      '履歴とメンバーがリレーから削除され、このデバイスのデータも消去されます。再び使うには、新しい招待コードが必要です。',
  },
}

export const t = catalogue(en, ja)
