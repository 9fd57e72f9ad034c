import { catalogue } from '../language/language.ts'

const en = {
  notification: {
    needsYou: 'An agent needs you.',
    news: 'There is news from an agent.',
    reminder: 'Still waiting',
    outdated: 'A machine has gone quiet, because its nodbell is too old for the relay. Upgrade it there.',
    test: 'This is a test. Notifications work.',
    rosterChanged: 'A device was added to or removed from your account.',
    added: (name: string): string => `${name} was added to your account`,
    removed: (name: string): string => `${name} was removed from your account`,
    review: 'If that was not you, review the members now.',
  },
}

const ja: typeof en = {
  notification: {
    needsYou: 'エージェントが対応を待っています。',
    news: 'エージェントからお知らせがあります。',
    reminder: '再通知',
    outdated: 'マシンの nodbell が古いため、通知が止まっています。そのマシンで更新してください。',
    test: 'テスト通知です。正常に届いています。',
    rosterChanged: 'アカウントのデバイスが追加または削除されました。',
    added: (name) => `${name} がアカウントに追加されました`,
    removed: (name) => `${name} がアカウントから削除されました`,
    review: '心当たりがなければ、すぐにメンバーを確認してください。',
  },
}

export const t = catalogue(en, ja)
