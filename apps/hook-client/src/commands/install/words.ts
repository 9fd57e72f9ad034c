import { localized } from '../../system/language.ts'

export const words = localized(
  {
    installSummary: "Add nodbell's hooks to your agents' settings",
    installDetails:
      'It copies the client to a lasting place, and changes nothing in the settings but its own entries.\nRun it again after updating nodbell or the agent.',
    uninstallSummary: "Take nodbell's hooks and recipes out of your agents' settings",
    uninstallDetails:
      'A file that you have not edited since is again as it was. The pairing stays: see "nodbell unpair".',
    scopeOption: 'user (the default), project (shared with all who clone it) or local (this project, only you)',
    agentOption: (names: string) => `Only this agent: ${names}. May be repeated`,
    refreshOption: 'Only bring the client and the hooks that are there already up to this version',
    badScope: (text: string) => `"${text}" is not a scope. Use user, project or local.`,
    badAgent: (text: string, names: string) => `nodbell knows no agent "${text}". It knows: ${names}.`,
    noScope: (agent: string, scope: string) => `${agent} has no ${scope} settings. Choose another --scope.`,
    installed: (agent: string, file: string) => `Installed the hooks for ${agent} in ${file}`,
    alreadyInstalled: (agent: string, file: string) => `The hooks for ${agent} are already in ${file}`,
    updated: (version: string) => `The hooks now run this nodbell, version ${version}.`,
    agentNotFound: (agent: string) => `${agent} itself was not found here. The hooks will work once it is installed.`,
    offer: (agent: string) => `${agent} is on this machine too. Install the hooks for it?`,
    alsoFound: (agent: string, name: string) =>
      `${agent} is on this machine too. To add it, run "nodbell install --agent ${name}".`,
    linked: (link: string) => `You can now run "nodbell" from anywhere: it is linked at ${link}`,
    howToCall: (line: string) => `To run "nodbell" from anywhere, add this line to your shell's profile:\n  ${line}`,
    usualPlaceTaken: (launcher: string, client: string) =>
      `A project's hooks start ${launcher}, which belongs to another installation (${client}). Use --scope local, or install from that one.`,
    askConsent:
      "Let your devices read this machine's conversations, changes and files, and write to its agents as you, at any time?",
    howToAgree:
      'Your devices can answer and stop the agents here. To let them also read conversations and write as you, run "nodbell config set feed on" and "nodbell config set replies on".',
    cannotStart:
      'The installed client, or a Node of 20.19 or later to run it, is missing. Install Node and run "nodbell install" again.',
    removed: (agent: string, file: string) => `Removed nodbell from the settings of ${agent} in ${file}`,
    nothingToRemove: (scope: string) => `The ${scope} settings hold nothing of nodbell's.`,
    stillIn: (file: string, scope: string) =>
      `It is still in ${file}. To remove that, run "nodbell uninstall --scope ${scope}".`,
    invalid: (file: string, line: number, column: number, cause: string) =>
      `${file}, line ${line}, column ${column}: ${cause}. The file was left as it is. Correct it, and try again.`,
    notJson: 'this is not valid JSON',
    tooDeep: 'the JSON is nested too deeply',
    comment: 'JSON allows no comments',
    trailingComma: 'JSON allows no comma after the last item',
    notObject: 'the settings must be a JSON object',
    hooksNotObject: '"hooks" must be a JSON object',
    notList: (file: string, event: string) =>
      `In ${file}, "hooks.${event}" must be a list. The file was left as it is. Correct it, and try again.`,
    notUtf8: (file: string) => `${file} is not in UTF-8. It was left as it is. Save it as UTF-8, and try again.`,
    notFile: (file: string) => `${file} is not a file. Move it away, and try again.`,
  },
  {
    installSummary: 'エージェントの設定に nodbell のフックを追加する',
    installDetails:
      'クライアントを固定の場所にコピーし、設定のうち nodbell の項目だけを書き換えます。\nnodbell やエージェントを更新したら、もう一度実行してください。',
    uninstallSummary: 'エージェントの設定から nodbell のフックとレシピを取り除く',
    uninstallDetails:
      'インストール後に編集していないファイルは、元どおりになります。ペアリングは残ります（解除は「nodbell unpair」）。',
    scopeOption: 'user（既定）、project（クローンした全員で共有）、local（このプロジェクトの自分だけ）',
    agentOption: (names) => `対象のエージェント: ${names}。複数回指定できます`,
    refreshOption: 'インストール済みのクライアントとフックを、このバージョンに更新するだけにする',
    badScope: (text) => `「${text}」というスコープはありません。user、project、local のいずれかを指定してください。`,
    badAgent: (text, names) => `「${text}」というエージェントには対応していません。指定できるのは ${names} です。`,
    noScope: (agent, scope) => `${agent} には ${scope} スコープの設定がありません。別の --scope を指定してください。`,
    installed: (agent, file) => `${agent} のフックをインストールしました: ${file}`,
    alreadyInstalled: (agent, file) => `${agent} のフックはインストール済みです: ${file}`,
    updated: (version) => `フックが使う nodbell を、バージョン ${version} に更新しました。`,
    agentNotFound: (agent) => `${agent} 本体は見つかりませんでした。本体をインストールすると、フックが動き始めます。`,
    offer: (agent) => `${agent} も見つかりました。フックをインストールしますか？`,
    alsoFound: (agent, name) =>
      `${agent} も見つかりました。追加するには「nodbell install --agent ${name}」を実行してください。`,
    linked: (link) => `どこからでも「nodbell」を実行できるよう、リンクを作成しました: ${link}`,
    howToCall: (line) =>
      `どこからでも「nodbell」を実行できるようにするには、シェルのプロファイルに次の行を追加してください:\n  ${line}`,
    usualPlaceTaken: (launcher, client) =>
      `プロジェクトのフックが起動する ${launcher} は、別のインストール（${client}）のものです。--scope local を使うか、そちらからインストールしてください。`,
    askConsent:
      'デバイスから、このマシンの会話、変更、ファイルを読み、いつでもあなたとしてエージェントに書き込めるようにしますか?',
    howToAgree:
      'デバイスからは、エージェントへの回答と停止ができます。会話の閲覧と書き込みも許可するには、「nodbell config set feed on」と「nodbell config set replies on」を実行してください。',
    cannotStart:
      'インストール済みのクライアント、または Node 20.19 以降が見つかりません。Node を用意して「nodbell install」をやり直してください。',
    removed: (agent, file) => `${agent} の設定から nodbell を取り除きました: ${file}`,
    nothingToRemove: (scope) => `${scope} スコープの設定に nodbell の項目はありません。`,
    stillIn: (file, scope) =>
      `${file} には残っています。取り除くには「nodbell uninstall --scope ${scope}」を実行してください。`,
    invalid: (file, line, column, cause) =>
      `${file} の ${line} 行 ${column} 列: ${cause}。ファイルは変更していません。修正してからやり直してください。`,
    notJson: '正しい JSON ではありません',
    tooDeep: 'JSON の入れ子が深すぎます',
    comment: 'JSON にコメントは書けません',
    trailingComma: 'JSON では最後の項目の後にカンマを置けません',
    notObject: '設定は JSON のオブジェクトにしてください',
    hooksNotObject: '「hooks」は JSON のオブジェクトにしてください',
    notList: (file, event) =>
      `${file} の「hooks.${event}」が配列ではありません。ファイルは変更していません。修正してからやり直してください。`,
    notUtf8: (file) =>
      `${file} の文字コードが UTF-8 ではありません。ファイルは変更していません。UTF-8 で保存してからやり直してください。`,
    notFile: (file) => `${file} はファイルではありません。別の場所へ移してからやり直してください。`,
  },
)
