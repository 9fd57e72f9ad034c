import { localized } from '../system/language.ts'

export const words = localized(
  {
    queueFull: 'The relay cannot be reached and the queue is full, so this was not kept. Run "nodbell doctor".',
    spoolFull:
      'More than 128 MiB of files would be waiting for the relay, so this was not sent. Send less, or run "nodbell doctor".',
    droppedFromQueue: (cause: string) => `Dropped an item from the queue. ${cause}`,
    damaged: 'Its file was damaged.',
    refused: (event: string, code: string) => `Refused an answer to ${event} (${code}). The request still waits.`,
    ignoredInstruction: (code: string) => `Ignored an instruction (${code}).`,
    ended: (event: string, how: string) => `Event ${event} ended: ${how}.`,
    notShown:
      'The desktop did not show this, and the machine is not paired. Run "nodbell log" for the cause, or "nodbell pair".',
    interrupted: 'Interrupted before an answer came.',
    withdrawn: 'The question was withdrawn before an answer came. Run "nodbell log" for the cause.',
    agentEnded: (command: string, folder: string) =>
      `The agent ended before its conversation opened. Run this in ${folder} from a login shell to see why: ${command}`,
    didNotStart: 'The link did not start. Run "nodbell doctor".',
    badCall: 'The link did not understand this call. Run "nodbell install", so that it is as new as this command.',
    unsafeFolder: (folder: string) =>
      `${folder} is not a private folder of this user's, so no link was started in it. Delete it, and it is made anew.`,
  },
  {
    queueFull:
      'リレーに接続できず、キューもいっぱいのため、保存できませんでした。「nodbell doctor」を実行してください。',
    spoolFull:
      'リレーへの送信を待つファイルが 128 MiB を超えるため、送信しませんでした。量を減らすか、「nodbell doctor」を実行してください。',
    droppedFromQueue: (cause) => `キューの項目を破棄しました。${cause}`,
    damaged: 'ファイルが壊れていました。',
    refused: (event, code) => `${event} への回答を拒否しました (${code})。リクエストは待機中のままです。`,
    ignoredInstruction: (code) => `指示を無視しました (${code})。`,
    ended: (event, how) => `イベント ${event} が終了しました: ${how}`,
    notShown:
      'デスクトップに表示できず、このマシンはペアリングもされていません。「nodbell log」で原因を確認するか、「nodbell pair」を実行してください。',
    interrupted: '回答が届く前に中断されました。',
    withdrawn: '回答が届く前に質問が取り下げられました。原因は「nodbell log」で確認できます。',
    agentEnded: (command, folder) =>
      `会話が始まる前にエージェントが終了しました。原因は、ログインシェルから ${folder} で次を実行すると分かります: ${command}`,
    didNotStart: 'リンクが起動しませんでした。「nodbell doctor」を実行してください。',
    badCall: 'リンクがこの呼び出しを解釈できませんでした。「nodbell install」を実行して、リンクを更新してください。',
    unsafeFolder: (folder) =>
      `${folder} はこのユーザー専用のフォルダーではないため、リンクを起動しませんでした。削除すると作り直されます。`,
  },
)
