import { localized } from '../../system/language.ts'

export const words = localized(
  {
    statusSummary: 'Show the pairing, the relay, the devices and the hooks',
    machine: 'Machine',
    account: 'Account',
    relay: 'Relay',
    device: 'Device',
    queue: 'Queue',
    hooks: 'Hooks',
    recipes: 'Recipes',
    reachable: 'reachable',
    queued: (count: number) => `${count} waiting for the relay`,
    noHooks: 'None. Run "nodbell install".',

    shown: (seconds: number) => `shown after ${seconds.toFixed(1)} s.`,
    outcome: {
      pending: 'not taken by its push service yet.',
      accepted: 'accepted by its push service, but not shown yet. Is the device on, and may the app notify?',
      refused: "refused by its push service. Check the relay's clock and NODBELL_PUBLIC_URL.",
      gone: 'its push subscription has ended. Open the app there to repair it.',
      unsubscribed: 'has no push subscription. Open the app there, and turn on notifications.',
      muted: 'muted by its quiet hours, a snooze or a mute.',
      dropped: 'not sent, since the event closed first.',
      expired: 'given up, since its push service kept failing.',
    },
    lastPush: (text: string) => `last push ${text}`,
    noPushYet: 'subscribed, with no push yet.',
    quiet: 'It is quiet now.',

    testSummary: 'Ring every device, and report when each showed it',
    testDetails: 'Exits 0 if at least one device showed the notification.',
    timeoutOption: 'How long to wait for the devices (default: 20s)',
    testTitle: 'Test',
    testText: 'If you can read this, nodbell works.',
    allowScriptEditor:
      "This Mac's own notifications come from Script Editor, and macOS drops them in silence until it may notify. Run 'display notification \"hello\"' in Script Editor once, and allow it in System Settings > Notifications.",
    testSent: 'The relay accepted the test. Waiting for your devices:',

    logSummary: "Show the end of the hook's log",
    linesOption: 'How many lines (default: 50)',
    badLines: '--lines takes a whole number above zero.',
    emptyLog: (path: string) => `Nothing has been logged to ${path} yet.`,

    configSummary: 'Show or change the settings',
    configUsage: 'Write "get NAME", "set NAME VALUE" or "unset NAME".',
    passkeyHelp: 'Which answers need a passkey (off, flagged, always)',
    relayHelp: "The relay's address, after it has moved (URL)",
    noPasskey: "No device has a passkey yet. Make one in the app's settings first.",
    passkeys: (count: number) => (count === 1 ? '1 passkey' : `${count} passkeys`),
    acceptPasskeys:
      'Later devices and passkeys count only if one of these passkeys vouches for them.\nAre these all yours?',
    passkeysRefused: 'Nothing was changed. Remove the other devices in the app, and try again.',
  },
  {
    statusSummary: 'ペアリング、リレー、デバイス、フックの状態を表示する',
    machine: 'マシン',
    account: 'アカウント',
    relay: 'リレー',
    device: 'デバイス',
    queue: 'キュー',
    hooks: 'フック',
    recipes: 'レシピ',
    reachable: '接続できます',
    queued: (count) => `${count} 件が送信待ちです`,
    noHooks: 'ありません。「nodbell install」を実行してください。',

    shown: (seconds) => `${seconds.toFixed(1)} 秒後に表示されました。`,
    outcome: {
      pending: 'プッシュサービスがまだ受け付けていません。',
      accepted:
        'プッシュサービスは受け付けましたが、まだ表示されていません。デバイスの電源と通知の許可を確認してください。',
      refused: 'プッシュサービスに拒否されました。リレーの時計と NODBELL_PUBLIC_URL を確認してください。',
      gone: 'プッシュ登録が失効しています。そのデバイスでアプリを開くと修復されます。',
      unsubscribed: 'プッシュ登録がありません。そのデバイスでアプリを開き、通知をオンにしてください。',
      muted: 'おやすみ時間、スヌーズ、ミュートのいずれかで鳴らしませんでした。',
      dropped: 'イベントが先に終了したため、送信しませんでした。',
      expired: 'プッシュサービスの失敗が続いたため、あきらめました。',
    },
    lastPush: (text) => `直近のプッシュ: ${text}`,
    noPushYet: '登録済みです。プッシュはまだありません。',
    quiet: '現在は通知を止めています。',

    testSummary: 'すべてのデバイスを鳴らし、表示されたかを報告する',
    testDetails: '1 台以上のデバイスが通知を表示すれば、終了コードは 0 です。',
    timeoutOption: 'デバイスを待つ時間 (既定: 20s)',
    testTitle: 'テスト',
    testText: 'これが読めれば、nodbell は正しく動いています。',
    allowScriptEditor:
      'この Mac 自体への通知はスクリプトエディタから出るため、許可するまでは何も表示されません。スクリプトエディタで「display notification "hello"」を一度実行し、「システム設定 > 通知」で許可してください。',
    testSent: 'リレーがテストを受け付けました。デバイスを待っています:',

    logSummary: 'フックのログの末尾を表示する',
    linesOption: '表示する行数 (既定: 50)',
    badLines: '--lines には 1 以上の整数を指定してください。',
    emptyLog: (path) => `${path} にはまだ何も記録されていません。`,

    configSummary: '設定を表示・変更する',
    configUsage: '「get NAME」「set NAME VALUE」「unset NAME」のいずれかで指定してください。',
    passkeyHelp: 'パスキーを必要とする回答 (off, flagged, always)',
    relayHelp: '移転したリレーのアドレス (URL)',
    noPasskey: 'パスキーを持つデバイスがありません。先にアプリの設定で作成してください。',
    passkeys: (count) => `パスキー ${count} 個`,
    acceptPasskeys:
      '今後追加されるデバイスとパスキーは、これらのパスキーが保証した場合だけ有効になります。\nすべてあなたのものですか?',
    passkeysRefused: '何も変更していません。心当たりのないデバイスをアプリで削除してから、やり直してください。',
  },
)
