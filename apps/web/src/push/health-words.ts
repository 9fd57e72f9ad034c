import { catalogue } from '../language/language.ts'

const en = {
  health: {
    hint: 'A push that is accepted but never shown points to the device: check its focus mode, battery saver and notification settings.',
    on: 'Notifications on',
    off: 'Notifications off',
    quiet: 'Quiet for now',
    test: 'Send a test',
    last: 'Last push',
    service: 'Push service',
    shown: 'Shown',
    notShown: 'Not reported',
    after: (span: string): string => `after ${span}`,
    outcomes: {
      pending: 'Sending',
      accepted: 'Accepted',
      refused: 'Refused',
      gone: 'Subscription ended',
      unsubscribed: 'No subscription',
      muted: 'Muted',
      dropped: 'No longer needed',
      expired: 'Gave up',
    },
  },
}

const ja: typeof en = {
  health: {
    hint: '受理されたのに表示されない場合は、デバイスの集中モード、省電力設定、通知設定を確認してください。',
    on: '通知オン',
    off: '通知オフ',
    quiet: '通知を休止中',
    test: 'テスト通知を送る',
    last: '最後の通知',
    service: 'プッシュサービス',
    shown: '表示',
    notShown: '報告なし',
    after: (span) => `${span}後`,
    outcomes: {
      pending: '送信中',
      accepted: '受理',
      refused: '拒否',
      gone: '登録が失効',
      unsubscribed: '未登録',
      muted: 'ミュート中',
      dropped: '送信不要',
      expired: '送信を断念',
    },
  },
}

export const t = catalogue(en, ja)
