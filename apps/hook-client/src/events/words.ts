import { localized } from '../system/language.ts'

export const words = localized(
  {
    queued: (cause: string) => `Queued a notice for the next run. ${cause}`,
    queueFull: 'The relay cannot be reached and the queue is full, so this was not kept. Run "nodbell doctor".',
    droppedFromQueue: (cause: string) => `Dropped an item from the queue. ${cause}`,
    damaged: 'Its file was damaged.',
    noResponse: (seconds: number) => `no response in ${seconds} s`,
    refused: (event: string, code: string) => `Refused an answer to ${event} (${code}). The request still waits.`,
    ended: (event: string, how: string) => `Event ${event} ended: ${how}.`,
    notShown:
      'The desktop did not show this, and the machine is not paired. Run "nodbell log" for the cause, or "nodbell pair".',
    interrupted: 'Interrupted before an answer came.',
  },
  {
    queued: (cause) => `通知をキューに入れました。次回の実行時に送信します。${cause}`,
    queueFull:
      'リレーに接続できず、キューもいっぱいのため、保存できませんでした。「nodbell doctor」を実行してください。',
    droppedFromQueue: (cause) => `キューの項目を破棄しました。${cause}`,
    damaged: 'ファイルが壊れていました。',
    noResponse: (seconds) => `${seconds} 秒以内に応答なし`,
    refused: (event, code) => `${event} への回答を拒否しました (${code})。リクエストは待機中のままです。`,
    ended: (event, how) => `イベント ${event} が終了しました: ${how}`,
    notShown:
      'デスクトップに表示できず、このマシンはペアリングもされていません。「nodbell log」で原因を確認するか、「nodbell pair」を実行してください。',
    interrupted: '回答が届く前に中断されました。',
  },
)
