import { localized } from '../../system/language.ts'

export const words = localized(
  {
    queued: (cause: string) =>
      `Not sent yet: the message is queued, and goes out once the relay is back, if this host still runs. ${cause}`,
    send: {
      summary: 'Send a message to your devices',
      details:
        'Without a message, or with "-", it is read from standard input.\nExits 0 if the relay accepted it, if it was queued (which it says), or if, with no pairing, the desktop showed it.',
      title: 'A title',
      message: 'The message, in place of the arguments',
      priority: '1 or min and 2 or low do not ring; 3 or default; 4 or high and 5, max or urgent also remind you',
      tags: 'Tags, separated by commas',
      click: 'A link to open from the message',
      file: 'Attach a file of up to 25 MiB. The message may then be left out',
      noFile: (path: string) => `${path} is missing, or is not a regular file. Check the path after --file.`,
      fileTooLarge: (path: string) => `${path} is larger than 25 MiB. Compress it, or send a part of it.`,
      tooManyFiles: (most: number) => `A message takes ${most} files at most. Send the rest with another.`,
      markdown: 'Show the message as Markdown',
      sameAs: (option: string) => `The same as ${option}`,
      badPriority: (typed: string) =>
        `"${typed}" is not a priority. Use 1 to 5, min, low, default, high, max or urgent.`,
      badClick: (typed: string) => `"${typed}" is not a URL. Write it in full, from https:// on.`,
      twoMessages: 'The message was given both with --message and as arguments. Give it once.',
      empty: 'There is nothing to send. Give the message as arguments, or on standard input.',
    },
    ask: {
      summary: 'Ask a question on your devices, and print the answer',
      details:
        'It is a yes-or-no question unless you give --option or --text. Several answers are printed one to a line.\nExits 0 for yes or an answer, 1 for no or a refusal, 2 when the time runs out, and 3 on a failure.',
      option: 'An answer to pick; repeat it for each',
      multiple: 'Let several options be picked',
      text: 'Let the answer be typed',
      timeout: 'How long to wait, such as 90s or 10m (default: 8h; most: 24h)',
      empty: 'There is no question. Give it as an argument.',
      multipleOfNone: '--multiple needs options to pick from. Add --option for each.',
      badOption: 'An option is blank, or has a line break. Give each as one line.',
      badTimeout: 'The time-out must be more than zero, and 24h at most.',
      timedOut: 'Nobody answered in time.',
      declined: 'The question was declined.',
    },
    run: {
      summary: 'Run a command, and ring with its result',
      details:
        'Input, output, signals and the exit code pass through. A command that you stop with Ctrl-C does not ring.\nTo collect the last lines, the output goes through a pipe. With --lines 0, the command keeps the terminal.',
      title: 'A name to show in place of the command',
      lines: 'How many of the last lines to send (default: 10)',
      empty: 'There is no command to run. Give it after "--".',
      badLines: (most: number) => `--lines takes a whole number from 0 to ${most}.`,
      notFound: (program: string) => `"${program}" was not found. Check its name, and PATH.`,
      cannotStart: (program: string, cause: string) =>
        `"${program}" cannot be run (${cause}). Check that it is an executable file.`,
      cannotRing: (cause: string) => `The result cannot be sent. ${cause}`,
      outputLost: (cause: string) => `Some output could not be written (${cause}). Check the free disk space.`,
      succeeded: 'succeeded',
      failed: (code: number) => `failed with exit code ${code}`,
      killed: (signal: string) => `killed by ${signal}`,
      hours: (count: number) => `${count}h`,
      minutes: (count: number) => `${count}m`,
      seconds: (count: number) => `${count}s`,
    },
  },
  {
    queued: (cause) =>
      `まだ送信されていません。メッセージをキューに入れました。このホストが動いていれば、リレーの復旧後に届きます。${cause}`,
    send: {
      summary: 'デバイスにメッセージを送る',
      details:
        'メッセージを省略するか「-」を指定すると、標準入力から読み込みます。\nリレーが受け付けた場合、キューに入れた場合 (その旨を表示します)、未ペアリングでデスクトップに表示できた場合は 0 で終了します。',
      title: 'タイトル',
      message: 'メッセージ (引数の代わりに指定)',
      priority: '1 (min) と 2 (low) は鳴らさない。3 (default) は通常。4 (high) と 5 (max、urgent) は再通知あり',
      tags: 'タグ (カンマ区切り)',
      click: 'メッセージから開くリンク',
      file: '25 MiB までのファイルを添付する (メッセージは省略可)',
      noFile: (path) => `${path} が見つからないか、通常のファイルではありません。--file のパスを確認してください。`,
      fileTooLarge: (path) => `${path} は 25 MiB を超えています。圧縮するか、一部だけを送ってください。`,
      tooManyFiles: (most) => `1 つのメッセージに添付できるファイルは ${most} 個までです。残りは別に送ってください。`,
      markdown: 'メッセージを Markdown として表示する',
      sameAs: (option) => `${option} と同じ`,
      badPriority: (typed) =>
        `「${typed}」は優先度として使えません。1〜5、min、low、default、high、max、urgent のいずれかを指定してください。`,
      badClick: (typed) => `「${typed}」は URL ではありません。https:// から省略せずに書いてください。`,
      twoMessages: 'メッセージが --message と引数の両方で指定されています。どちらか一方にしてください。',
      empty: '送る内容がありません。メッセージを引数か標準入力で渡してください。',
    },
    ask: {
      summary: 'デバイスに質問を送り、回答を出力する',
      details:
        '--option も --text も指定しなければ、はい・いいえで答える質問になります。複数の回答は 1 行に 1 つずつ出力します。\n終了コードは、「はい」または回答ありが 0、「いいえ」または回答拒否が 1、時間切れが 2、失敗が 3 です。',
      option: '選択肢 (選択肢ごとに繰り返し指定)',
      multiple: '複数の選択肢を選べるようにする',
      text: '回答を自由に入力できるようにする',
      timeout: '待つ時間。90s、10m など (既定値 8h、上限 24h)',
      empty: '質問がありません。引数で指定してください。',
      multipleOfNone: '--multiple には選択肢が必要です。--option で指定してください。',
      badOption: '空の選択肢か、改行を含む選択肢があります。それぞれ 1 行で指定してください。',
      badTimeout: '待つ時間は、0 より長く 24h 以内で指定してください。',
      timedOut: '時間内に回答がありませんでした。',
      declined: '回答が拒否されました。',
    },
    run: {
      summary: 'コマンドを実行し、結果を通知する',
      details:
        '入出力、シグナル、終了コードはそのまま受け渡します。Ctrl-C で止めた場合は通知しません。\n末尾の行を集めるため、出力はパイプを経由します。--lines 0 を指定すると、コマンドはターミナルに直接出力します。',
      title: 'コマンドの代わりに表示する名前',
      lines: '送信する末尾の行数 (既定値: 10)',
      empty: '実行するコマンドがありません。「--」の後に指定してください。',
      badLines: (most) => `--lines には 0〜${most} の整数を指定してください。`,
      notFound: (program) => `「${program}」が見つかりません。名前と PATH を確認してください。`,
      cannotStart: (program, cause) =>
        `「${program}」を実行できません (${cause})。実行可能なファイルかどうか確認してください。`,
      cannotRing: (cause) => `結果を通知できません。${cause}`,
      outputLost: (cause) => `出力の一部を書き込めませんでした (${cause})。ディスクの空き容量を確認してください。`,
      succeeded: '成功',
      failed: (code) => `終了コード ${code} で失敗`,
      killed: (signal) => `${signal} で終了`,
      hours: (count) => `${count}時間`,
      minutes: (count) => `${count}分`,
      seconds: (count) => `${count}秒`,
    },
  },
)
