import { localized } from '../../system/language.ts'

export const words = localized(
  {
    hookSummary: 'The hook that agents call, with JSON on standard input',
    hookDetails:
      'It prints one decision of yours, or nothing. It exits 0 on every error, and "nodbell log" has the cause.',
    agentOption: 'Whose JSON it is: claude, codex or gemini',
    sinceOption: 'Internal: when this hook first called the link',
    linkKeepsFailing: 'The link failed each time that it got this call, so the prompt is left to the terminal.',
    linkSummary: "Start the process that holds this host's conversations",
    linkDetails: 'Hooks start the link by themselves, and it ends a minute after its last conversation.',
    startOption: 'Start it in the background, unless it runs',
    serveOption: 'Internal: be the link',
    drainOption: 'Internal: send the queue, and end',
    linkUsage: 'Say what to do, such as --start.',
    cannotStart:
      'The link could not be started. It needs a pairing and a private, writable state folder. Run "nodbell doctor".',
  },
  {
    hookSummary: 'エージェントが呼び出すフック (標準入力に JSON)',
    hookDetails:
      'あなたの回答を 1 つ出力するか、何も出力しません。エラー時も終了コードは 0 で、原因は「nodbell log」で確認できます。',
    agentOption: 'JSON を送るエージェント: claude、codex、gemini',
    sinceOption: '内部用: このフックが最初にリンクを呼び出した時刻',
    linkKeepsFailing: 'この呼び出しを受けるたびにリンクが停止したため、確認はターミナルに任せます。',
    linkSummary: 'このホストの会話を管理するプロセスを起動する',
    linkDetails: 'リンクはフックが自動で起動し、最後の会話が終わって 1 分後に終了します。',
    startOption: '動いていなければ、バックグラウンドで起動する',
    serveOption: '内部用: リンクとして動作する',
    drainOption: '内部用: キューを送信して終了する',
    linkUsage: '--start など、行うことを指定してください。',
    cannotStart:
      'リンクを起動できませんでした。ペアリングと、書き込み可能な専用の状態フォルダーが必要です。「nodbell doctor」を実行してください。',
  },
)
