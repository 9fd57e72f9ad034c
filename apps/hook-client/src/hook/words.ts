import { localized } from '../system/language.ts'

export const words = localized(
  {
    summary: 'The hook that agents call, with JSON on standard input',
    details: 'It prints one decision of yours, or nothing. It exits 0 on every error, and "nodbell log" has the cause.',
    agentOption: (names: string) => `Whose JSON it is: ${names}`,
    handoverOption: 'Internal: carry on for a hook that had to exit',
    flushOption: 'Internal: keep trying to send the queue, for five minutes',
    unknownAgent: (name: string) => `There is no adapter for the agent "${name}". Run "nodbell install" again.`,
    timedOut: 'Nobody answered in time, so nodbell denied this. It timed out: this is not a refusal by the user.',
  },
  {
    summary: 'エージェントが呼び出すフック (標準入力に JSON)',
    details:
      'あなたの回答を 1 つ出力するか、何も出力しません。エラー時も終了コードは 0 で、原因は「nodbell log」で確認できます。',
    agentOption: (names) => `JSON を送るエージェント: ${names}`,
    handoverOption: '内部用: 終了したフックの処理を引き継ぐ',
    flushOption: '内部用: キューの送信を 5 分間試みる',
    unknownAgent: (name) => `エージェント「${name}」には対応していません。「nodbell install」をやり直してください。`,
    timedOut:
      '時間内に回答がなかったため、nodbell が拒否しました。タイムアウトであり、ユーザーが拒否したわけではありません。',
  },
)
