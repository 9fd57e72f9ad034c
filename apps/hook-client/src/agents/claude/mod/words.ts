import { localized } from '../../../system/language.ts'

export const words = localized(
  {
    asks: (what: string) => `This is waiting for an answer on your phone: ${what}`,
    here: 'Answer here',
    hereMeans: 'Show the prompt in this terminal. The phone can then no longer answer it.',
    later: 'Leave it on the phone',
    laterMeans: 'Ask me again in a minute.',
    installed: (folder: string) => `Claude Code: the mod is in ${folder}. Sessions that start from now on load it.`,
    removed: (folder: string) => `Claude Code: removed the mod from ${folder}.`,
    unsupported:
      'This Claude Code cannot load the mod, so the phone has no Stop, and its messages arrive as notes. Update Claude Code, and run "nodbell install" again.',
    taken: (folder: string) =>
      `${folder} is not nodbell's mod, so it was left alone. Move it, and run "nodbell install" again.`,
    notWritten: (cause: string) => `The mod could not be installed, and all else works without it. ${cause}`,
    off: 'off',
    missing:
      'The mod is not installed, so the phone has no Stop, and its messages arrive as notes. Run "nodbell install".',
    differs: (folder: string) => `The mod in ${folder} is not this version's. Run "nodbell install".`,
    leftOver: (folder: string) => `The setting mod is off, but the mod is still in ${folder}. Run "nodbell install".`,
    disabled: 'Claude Code has turned the mod off. Run "claude plugin enable nodbell@skills-dir".',
    managed: (file: string) => `${file} allows only your organisation's mods. Requests and notices still work.`,
    longPath: (socket: string) =>
      `The mod cannot reach the link, because the path ${socket} is too long for a socket. Set XDG_STATE_HOME or NODBELL_HOST to something shorter, and run "nodbell install".`,
  },
  {
    asks: (what) => `スマートフォンで回答を待っています: ${what}`,
    here: 'ここで回答する',
    hereMeans: 'このターミナルに確認を表示します。スマートフォンからは回答できなくなります。',
    later: 'スマートフォンに残す',
    laterMeans: '1 分後にもう一度尋ねます。',
    installed: (folder) => `Claude Code: mod を ${folder} に置きました。これから始めるセッションで読み込まれます。`,
    removed: (folder) => `Claude Code: ${folder} から mod を削除しました。`,
    unsupported:
      'この Claude Code は mod を読み込めないため、スマートフォンから停止できず、メッセージはメモとして届きます。Claude Code を更新して「nodbell install」をやり直してください。',
    taken: (folder) =>
      `${folder} は nodbell の mod ではないため、そのままにしました。移動してから「nodbell install」をやり直してください。`,
    notWritten: (cause) => `mod をインストールできませんでした。ほかの機能は mod なしで動作します。${cause}`,
    off: 'オフ',
    missing:
      'mod がないため、スマートフォンから停止できず、メッセージはメモとして届きます。「nodbell install」を実行してください。',
    differs: (folder) =>
      `${folder} の mod はこのバージョンのものではありません。「nodbell install」を実行してください。`,
    leftOver: (folder) =>
      `設定 mod はオフですが、${folder} に mod が残っています。「nodbell install」を実行してください。`,
    disabled:
      'Claude Code で mod が無効になっています。「claude plugin enable nodbell@skills-dir」を実行してください。',
    managed: (file) => `${file} は組織の mod だけを許可しています。リクエストと通知は引き続き使えます。`,
    longPath: (socket) =>
      `パス ${socket} がソケットには長すぎるため、mod がリンクに接続できません。XDG_STATE_HOME か NODBELL_HOST を短くして「nodbell install」を実行してください。`,
  },
)
