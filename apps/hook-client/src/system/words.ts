import { localized } from './language.ts'

export const words = localized(
  {
    badDuration: (text: string) => `"${text}" is not a duration. Write it like 90s, 10m or 2h.`,
    yesOrNo: 'Type y or n.',
    noAnswer: 'Standard input ended before the question was answered. Run this in a terminal, or pipe in "y" or "n".',
    locked: (path: string) =>
      `Another nodbell process has been using ${path} for too long. End that process, or try again in a moment.`,
    fileFailed: (cause: string) => `${cause}. Check that file's permissions and the free disk space.`,
    unexpected: (cause: string) => `Unexpected failure: ${cause}. Run "nodbell doctor".`,
  },
  {
    badDuration: (text) => `「${text}」は時間として読めません。90s、10m、2h のように書いてください。`,
    yesOrNo: 'y か n を入力してください。',
    noAnswer: '回答の前に標準入力が終了しました。ターミナルで実行するか、「y」または「n」をパイプで渡してください。',
    locked: (path) =>
      `別の nodbell プロセスが ${path} を長時間使用しています。そのプロセスを終了するか、少し待ってからやり直してください。`,
    fileFailed: (cause) => `${cause}。ファイルの権限とディスクの空き容量を確認してください。`,
    unexpected: (cause) => `予期しないエラー: ${cause}。「nodbell doctor」を実行してください。`,
  },
)
