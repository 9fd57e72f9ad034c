import { catalogue, pair } from '../language/language.ts'

const en = {
  inbox: {
    needsYou: 'Needs you',
    news: 'New',
    markRead: 'Mark as read',
    conversations: 'Conversations',
    noConversations: 'Start your agent on a paired machine, and its conversation appears here.',
    setUp: 'Set up',
    calm: {
      live: pair('All clear', 'No agent is waiting for you.'),
      connecting: pair('Checking…', 'Asking the relay what is new.'),
      offline: pair('The relay is out of reach', 'This is what the device had. It reconnects by itself.'),
    },
    noMachine: pair('Connect your first machine', 'Pair the computer where your agent works. It takes one command.'),
    muted: 'Muted',
    mute: 'Mute this conversation',
    request: 'Request',
    event: 'Event',
    notHere: {
      connecting: 'Asking the relay…',
      offline: 'This device does not have it yet, and the relay is out of reach.',
      live: 'This is not in the inbox. It may have been deleted.',
    },
    othersWaiting: (count: number): string => `${count} more waiting`,
    wholeConversation: 'See the whole conversation',
    deleteEvent: 'Delete event',
    deleteEventTitle: 'Delete this event?',
    deleteConversation: 'Delete conversation',
    deleteConversationTitle: 'Delete this conversation?',
    deleteText:
      'It goes from the relay and from all your devices. What still waits can then be answered only in the terminal.',
  },
  added: {
    check: 'Check characters',
    title: (name: string): string => `${name} was added`,
    compare:
      'If it asks, check that it shows these same characters. If they differ, answer no there and remove it here.',
  },
  activities: { waiting: 'Waiting', working: 'Working', failed: 'Failed', done: 'Done' },
}

const ja: typeof en = {
  inbox: {
    needsYou: '対応待ち',
    news: '新着',
    markRead: '既読にする',
    conversations: '会話',
    noConversations: 'ペアリングしたマシンでエージェントを起動すると、ここに会話が表示されます。',
    setUp: 'セットアップ',
    calm: {
      live: ['対応待ちはありません', '必要になったら、ここに表示されます。'],
      connecting: ['確認しています…', 'リレーに問い合わせています。'],
      offline: ['リレーに接続できません', '保存済みの内容を表示しています。自動で再接続します。'],
    },
    noMachine: [
      '最初のマシンをつなぎましょう',
      'エージェントを動かすコンピューターを、コマンド1つでペアリングできます。',
    ],
    muted: 'ミュート中',
    mute: 'この会話をミュート',
    request: 'リクエスト',
    event: '詳細',
    notHere: {
      connecting: 'リレーに問い合わせています…',
      offline: 'このデバイスにはまだ届いておらず、リレーにも接続できません。',
      live: '受信トレイにありません。削除された可能性があります。',
    },
    othersWaiting: (count) => `ほかに${count}件が対応待ち`,
    wholeConversation: '会話全体を見る',
    deleteEvent: 'イベントを削除',
    deleteEventTitle: 'このイベントを削除しますか？',
    deleteConversation: '会話を削除',
    deleteConversationTitle: 'この会話を削除しますか？',
    deleteText: 'リレーとすべてのデバイスから削除されます。回答待ちのものには、ターミナルでしか答えられなくなります。',
  },
  added: {
    check: '確認用の文字',
    title: (name) => `${name} を追加しました`,
    compare:
      '確認を求められたら、同じ文字が表示されているか見比べてください。違う場合は相手側で拒否し、ここでも削除してください。',
  },
  activities: { waiting: '対応待ち', working: '作業中', failed: '失敗', done: '完了' },
}

export const t = catalogue(en, ja)
