import { catalogue, pair, plural } from '../language/language.ts'

const en = {
  push: {
    states: {
      off: pair('Let this device ring', 'Hear at once when an agent needs you, even with the app closed.'),
      denied: pair(
        'Notifications are blocked',
        "Allow them for nodbell in the browser's or the system's settings. On an iPhone, see Settings, Notifications.",
      ),
      unsupported: pair(
        'This browser cannot ring',
        'It has no Web Push, or this is a private window. Requests still appear while the app is open.',
      ),
      broken: pair('Notifications are not working', 'This device will not ring until they are turned on again.'),
    },
    turnOn: 'Turn on notifications',
    turningOn: 'Turning on…',
    notNow: 'Not now',
  },
  silence: {
    refused: pair('The last push was refused', 'Subscribe again'),
    snooze: (until: string) => pair(`Snoozed until ${until}`, 'End the snooze'),
    quietHours: (until: string) => pair(`Quiet hours until ${until}`, 'Turn off'),
    machine: (name: string) => pair(`${name} is muted`, 'Unmute'),
    conversations: (count: number) => pair(`${plural(count, 'conversation')} muted`, 'Unmute'),
  },
}

const ja: typeof en = {
  push: {
    states: {
      off: ['通知を受け取りましょう', 'アプリを閉じていても、エージェントからの呼び出しにすぐ気づけます。'],
      denied: [
        '通知がブロックされています',
        'ブラウザーまたはシステムの設定で、nodbell の通知を許可してください。iPhone では「設定」の「通知」にあります。',
      ],
      unsupported: [
        'このブラウザーでは通知できません',
        'Web Push に非対応か、プライベートウィンドウです。アプリを開いている間は、リクエストが表示されます。',
      ],
      broken: ['通知が機能していません', 'もう一度オンにするまで、このデバイスには通知が届きません。'],
    },
    turnOn: '通知をオンにする',
    turningOn: '設定しています…',
    notNow: 'あとで',
  },
  silence: {
    refused: ['直前の通知が拒否されました', '登録し直す'],
    snooze: (until) => [`${until} まで一時停止中`, '通知を再開'],
    quietHours: (until) => [`${until} までおやすみ時間`, 'オフにする'],
    machine: (name) => [`${name} をミュート中`, '解除'],
    conversations: (count) => [`${count}件の会話をミュート中`, '解除'],
  },
}

export const t = catalogue(en, ja)
