import { catalogue } from '../language/language.ts'

const en = {
  mute: 'Mute this conversation',
  delete: 'Delete conversation',
  deleteTitle: 'Delete this conversation?',
  older: 'Show older',
  newer: 'Show newer',
  toNewest: 'Go to the newest',
  empty: 'Nothing has happened in this conversation yet.',
  noMessages: 'What scripts send with "nodbell send", "run" and "ask" appears here.',
}

const ja: typeof en = {
  mute: 'この会話をミュート',
  delete: '会話を削除',
  deleteTitle: 'この会話を削除しますか？',
  older: 'これより前を表示',
  newer: 'これより後を表示',
  toNewest: '最新へ移動',
  empty: 'この会話には、まだ何もありません。',
  noMessages: 'スクリプトが「nodbell send」「run」「ask」で送ったものが、ここに表示されます。',
}

export const t = catalogue(en, ja)
