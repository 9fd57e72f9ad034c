import { catalogue, pair, plural } from '../language/language.ts'

const en = {
  states: {
    needs_you: 'Needs you',
    working: 'Working',
    idle: 'Idle',
    ended: 'Ended',
    lost: 'Lost',
    unknown: 'Not known',
  },
  home: {
    conversations: 'Conversations',
    newConversation: 'New conversation',
    noConversations: 'Start your agent on a paired machine, and its conversation appears here.',
    messages: 'Messages',
    unread: 'Unread',
    muted: 'Muted',
    unsent: { unconfirmed: 'Message not confirmed', refused: 'Message refused' },
    dismissAll: (count: number): string => `Dismiss ${plural(count, 'notice')}`,
    calm: {
      live: pair('All clear', 'No agent is waiting for you.'),
      connecting: pair('Checking…', 'Asking the relay what is new.'),
      offline: pair('The relay is out of reach', 'This is what the device had. It reconnects by itself.'),
    },
    noMachine: pair('Connect your first machine', 'Pair the computer where your agent works. It takes one command.'),
  },
  event: {
    request: 'Request',
    title: 'Event',
    notHere: {
      connecting: 'Asking the relay…',
      offline: 'This device does not have it yet, and the relay is out of reach.',
      live: 'This is not on this device. It may have been deleted.',
    },
    othersWaiting: (count: number): string => `${count} more waiting`,
    wholeConversation: 'See the whole conversation',
    delete: 'Delete event',
    deleteTitle: 'Delete this event?',
    deleteText: 'It goes from the relay and from all your devices.',
    deleteWaiting: 'Something in it still waits, and can then be answered only in the terminal.',
  },
}

const ja: typeof en = {
  states: {
    needs_you: '対応待ち',
    working: '作業中',
    idle: '待機中',
    ended: '終了',
    lost: '異常終了',
    unknown: '不明',
  },
  home: {
    conversations: '会話',
    newConversation: '新しい会話',
    noConversations: 'ペアリングしたマシンでエージェントを起動すると、ここに会話が表示されます。',
    messages: 'メッセージ',
    unread: '未読',
    muted: 'ミュート中',
    unsent: { unconfirmed: 'メッセージが未確認', refused: 'メッセージが受付不可' },
    dismissAll: (count) => `お知らせ${count}件を確認`,
    calm: {
      live: ['対応待ちはありません', '必要になったら、ここに表示されます。'],
      connecting: ['確認しています…', 'リレーに問い合わせています。'],
      offline: ['リレーに接続できません', '保存済みの内容を表示しています。自動で再接続します。'],
    },
    noMachine: [
      '最初のマシンをつなぎましょう',
      'エージェントを動かすコンピューターを、コマンド1つでペアリングできます。',
    ],
  },
  event: {
    request: 'リクエスト',
    title: '詳細',
    notHere: {
      connecting: 'リレーに問い合わせています…',
      offline: 'このデバイスにはまだ届いておらず、リレーにも接続できません。',
      live: 'このデバイスにはありません。削除された可能性があります。',
    },
    othersWaiting: (count) => `ほかに${count}件が対応待ち`,
    wholeConversation: '会話全体を見る',
    delete: 'イベントを削除',
    deleteTitle: 'このイベントを削除しますか？',
    deleteText: 'リレーとすべてのデバイスから削除されます。',
    deleteWaiting: '回答待ちのものがあります。削除すると、ターミナルでしか答えられなくなります。',
  },
}

export const t = catalogue(en, ja)
