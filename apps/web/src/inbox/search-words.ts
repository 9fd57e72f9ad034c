import { catalogue, plural } from '../language/language.ts'

const en = {
  search: {
    placeholder: 'Commands, files, messages…',
    hint: 'The search runs on this device. The relay never sees it.',
    found: (count: number): string => (count > 0 ? plural(count, 'result') : 'Nothing found. Try fewer words.'),
    partial: (count: number): string => `This device has only the start of ${plural(count, 'large event')}.`,
    download: 'Download and search',
  },
}

const ja: typeof en = {
  search: {
    placeholder: 'コマンド、ファイル、メッセージ…',
    hint: '検索はこのデバイス内で行われ、リレーには送られません。',
    found: (count) =>
      count > 0 ? `${count.toLocaleString('ja')}件` : '見つかりませんでした。語句を減らしてみてください。',
    partial: (count) => `サイズの大きい${count.toLocaleString('ja')}件は、冒頭だけを検索しました。`,
    download: '全文を取得して検索',
  },
}

export const t = catalogue(en, ja)
