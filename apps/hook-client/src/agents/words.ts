import { localized } from '../system/language.ts'

export const words = localized(
  {
    noInput: 'The hook got no input. It is for an agent to call; "nodbell test" rings your phone by hand.',
    notJson: 'The hook\'s input is not JSON. Run "nodbell doctor".',
    unknownAgent: (name: string) => `There is no adapter for the agent "${name}". Run "nodbell install" again.`,
    timedOut: 'Nobody answered in time, so nodbell denied this. It timed out: this is not a refusal by the user.',
    onlyQueued:
      'The relay cannot be reached, so the phone has not rung. It will once the relay is back, if this host still runs.',
  },
  {
    noInput:
      'フックへの入力がありません。これはエージェントが呼び出すコマンドです。手動で鳴らすには「nodbell test」を使ってください。',
    notJson: 'フックへの入力が JSON ではありません。「nodbell doctor」を実行してください。',
    unknownAgent: (name) => `エージェント「${name}」には対応していません。「nodbell install」をやり直してください。`,
    timedOut:
      '時間内に回答がなかったため、nodbell が拒否しました。タイムアウトであり、ユーザーが拒否したわけではありません。',
    onlyQueued:
      'リレーに接続できないため、まだ通知していません。このホストが動いていれば、リレーの復旧後に通知します。',
  },
)
