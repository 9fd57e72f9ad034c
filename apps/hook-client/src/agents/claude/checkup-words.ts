import { localized } from '../../system/language.ts'

export const words = localized(
  {
    tooOld: (version: string) =>
      `Claude Code ${version} lacks hook features that nodbell uses. Run "claude update", and then "nodbell install".`,
    failsOpen: (version: string, least: string) =>
      `Claude Code ${version} goes ahead when a blocking hook fails. Run "claude update" for ${least} or later.`,
    disabled: (file: string) => `"disableAllHooks" in ${file} turns off every hook. Remove it.`,
    managedOnly: (file: string) =>
      `"allowManagedHooksOnly" in ${file} turns off your own hooks. Ask your administrator to add nodbell's there.`,
    unknownEvent: (file: string, event: string) =>
      `${file} has hooks for "${event}", which is no known event. Check its spelling.`,
    badShape: (file: string, event: string) =>
      `In ${file}, "hooks.${event}" has the wrong shape. Write it as [{ "hooks": [{ "type": "command", "command": "…" }] }].`,
    cannotMatch: (file: string, event: string, matcher: string, reason: string) =>
      `${file}, ${event} hook: the matcher ${matcher} cannot match. ${reason}`,
    unknownType: (file: string, matcher: string) =>
      `${file}, Notification hook: the matcher ${matcher} names a type that nodbell does not know. Check its spelling, unless the type is a new one.`,
    refused: (file: string, key: string, reason: string) =>
      `Claude Code refuses "${key}" in ${file}, and so may ignore the whole file with its hooks. Correct it: ${reason}`,
    skipped: (file: string, key: string, reason: string) =>
      `Claude Code skips an entry of "${key}" in ${file}. Correct it: ${reason}`,
    noVerdict: 'Claude Code did not say whether it accepts its settings. Run "claude doctor" to see.',
    matcherNotText: 'Write it as one string, such as "Edit|Write".',
    wrongCase: (name: string) => `Case matters: write "${name}".`,
    notAmong: (names: string) => `Use one of ${names}.`,
    toolsOnly:
      'It sees only the tool\'s name. Join names with |, and put a rule such as "Bash(git *)" in the hook\'s "if".',
    wholeServer: (server: string) => `For all of a server's tools, write "${server}__.*".`,
    notRegExp: 'Make it a valid regular expression.',
    noMode: 'Claude Code starts in auto mode, where it seldom asks.',
    quietMode: (file: string, mode: string) => `${file} sets the mode ${mode}, which skips prompts.`,
    toBeAsked: 'To be asked more, set permissions.defaultMode to "default", or run "nodbell recipe add guard --ask".',
  },
  {
    tooOld: (version) =>
      `Claude Code ${version} には、nodbell が使うフックの機能が足りません。「claude update」の後に「nodbell install」を実行してください。`,
    failsOpen: (version, least) =>
      `Claude Code ${version} は、ブロック用のフックが失敗しても操作を続けてしまいます。「claude update」で ${least} 以降に更新してください。`,
    disabled: (file) => `${file} の「disableAllHooks」により、すべてのフックが無効です。この設定を削除してください。`,
    managedOnly: (file) =>
      `${file} の「allowManagedHooksOnly」により、個人のフックが無効です。nodbell のフックの追加を管理者に依頼してください。`,
    unknownEvent: (file, event) => `${file} の「${event}」は不明なイベントです。綴りを確認してください。`,
    badShape: (file, event) =>
      `${file} の「hooks.${event}」の形が正しくありません。[{ "hooks": [{ "type": "command", "command": "…" }] }] の形で書いてください。`,
    cannotMatch: (file, event, matcher, reason) =>
      `${file} の ${event} フック: matcher ${matcher} は一致することがありません。${reason}`,
    unknownType: (file, matcher) =>
      `${file} の Notification フック: matcher ${matcher} に、nodbell の知らない種類が含まれています。新しい種類でなければ、綴りを確認してください。`,
    refused: (file, key, reason) =>
      `Claude Code が ${file} の「${key}」を受け付けないため、フックを含むファイル全体が無視されるおそれがあります。修正してください: ${reason}`,
    skipped: (file, key, reason) =>
      `Claude Code は ${file} の「${key}」の項目を読み飛ばします。修正してください: ${reason}`,
    noVerdict: '設定が有効かどうかを Claude Code に確認できませんでした。「claude doctor」で確認してください。',
    matcherNotText: '"Edit|Write" のように、1 つの文字列で書いてください。',
    wrongCase: (name) => `大文字と小文字は区別されます。「${name}」と書いてください。`,
    notAmong: (names) => `${names} のいずれかを指定してください。`,
    toolsOnly:
      '照合されるのはツール名だけです。名前は | でつなぎ、"Bash(git *)" のような条件はフックの「if」に書いてください。',
    wholeServer: (server) => `サーバーの全ツールを対象にするには「${server}__.*」と書いてください。`,
    notRegExp: '正しい正規表現に直してください。',
    noMode: 'Claude Code は auto モードで起動するため、ほとんど確認を求めません。',
    quietMode: (file, mode) => `${file} で ${mode} モードが指定されているため、確認が省略されます。`,
    toBeAsked:
      '確認を増やすには、permissions.defaultMode を "default" にするか、「nodbell recipe add guard --ask」を実行してください。',
  },
)
