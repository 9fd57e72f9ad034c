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
  reply: {
    title: 'Reply',
    message: 'Message',
    asNote: 'Arrives as a note, not as your own words',
    notSent: 'Your message was not delivered',
    unconfirmed: 'Your message is not confirmed',
    kept: 'It is kept in the conversation. Open that to see why, and to send it again.',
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
  reply: {
    title: '返信',
    message: 'メッセージ',
    asNote: 'あなたの発言ではなくメモとして届きます',
    notSent: 'メッセージは届いていません',
    unconfirmed: 'メッセージが届いたか確認できません',
    kept: '内容は会話に残っています。会話を開いて理由を確認し、再送信してください。',
  },
}

export const t = catalogue(en, ja)
