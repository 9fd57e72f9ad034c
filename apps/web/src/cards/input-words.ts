// The words of the parts of a card that are loaded on demand: questions, forms and the further options.
import type { Field } from '#protocol'
import { catalogue } from '../language/language.ts'

const en = {
  send: 'Send',
  always: 'Always allow',
  fromNowOn: 'Allow this, and from now on:',
  command: 'Command',
  noCommand: 'Type a command to allow, or cancel.',
  reason: 'Reason',
  comments: 'Comments',
  sendBack: 'Send back',
  reply: 'Reply',
  pickSeveral: 'Pick one or more',
  ownWords: 'Your own answer',
  toAnswer: (name: string): string => `To send, answer “${name}”`,
  toCorrect: (name: string): string => `To send, correct “${name}”`,
  optional: '(optional)',
  problems: {
    inexact: 'This number has too many digits to be sent exactly. Shorten it, or answer in the terminal.',
    email: 'Type an e-mail address, such as ada@example.com.',
    uri: 'Type a whole address, such as https://example.com.',
    date: 'Type a date, such as 2030-12-31.',
    'date-time': 'Type a date and a time, such as 2030-12-31T09:00:00Z.',
  },
  expects: (type: Field['type'], hasOptions: boolean): string =>
    ({
      number: 'A number',
      integer: 'A whole number',
      list: hasOptions ? 'Pick any' : 'One on each line',
      string: '',
      boolean: '',
    })[type],
  bounds(type: Field['type'], min?: number, max?: number): string {
    const range =
      min === undefined
        ? max !== undefined && `At most ${max}`
        : max === undefined
          ? `At least ${min}`
          : `${min} to ${max}`
    return range ? range + (type === 'string' ? ' characters' : '') : ''
  },
  rules: {
    prefix: 'Run any command that starts with',
    command: 'Run this exact command:',
    domain: 'Fetch any page from',
    read: 'Read the files in',
    edit: 'Edit the files in',
    tool: 'Allow every use of the tool',
    allow: 'Allow without asking:',
    directory: 'Give access to the folder',
    mode: 'Switch to the mode',
    modes: {
      acceptEdits: 'Accept all file edits without asking',
      auto: 'Use auto mode, in which the agent’s own check decides',
      bypassPermissions: 'Never ask for permission again',
      default: 'Ask before edits and commands',
      plan: 'Only plan, and change nothing',
    },
    savedIn: (path: string): string => `Saved in ${path}`,
    forNow: 'For this conversation only',
  },
}

const ja: typeof en = {
  send: '送信',
  always: '常に許可',
  fromNowOn: '今回を許可し、今後は次のようにします',
  command: 'コマンド',
  noCommand: '許可するコマンドを入力するか、キャンセルしてください。',
  reason: '理由',
  comments: 'コメント',
  sendBack: '差し戻す',
  reply: '返信',
  pickSeveral: '複数選択可',
  ownWords: '自由に入力',
  toAnswer: (name) => `送信するには「${name}」に回答してください`,
  toCorrect: (name) => `送信するには「${name}」を修正してください`,
  optional: '（任意）',
  problems: {
    inexact: '桁数が多すぎて正確に送信できません。桁数を減らすか、ターミナルで回答してください。',
    email: 'メールアドレスを入力してください（例：ada@example.com）。',
    uri: 'URL 全体を入力してください（例：https://example.com）。',
    date: '日付を入力してください（例：2030-12-31）。',
    'date-time': '日時を入力してください（例：2030-12-31T09:00:00Z）。',
  },
  expects: (type, hasOptions) =>
    ({ number: '数値', integer: '整数', list: hasOptions ? '複数選択可' : '1行に1つ', string: '', boolean: '' })[type],
  bounds(type, min, max) {
    const unit = type === 'string' ? '文字' : type === 'list' ? '個' : ''
    return (min === undefined ? '' : `${min}${unit}以上`) + (max === undefined ? '' : `${max}${unit}以下`)
  },
  rules: {
    prefix: '次で始まるコマンドをすべて実行：',
    command: 'このコマンドだけを実行：',
    domain: '次のサイトのページをすべて取得：',
    read: '次のファイルを読み取り：',
    edit: '次のファイルを編集：',
    tool: '次のツールの使用をすべて許可：',
    allow: '確認せずに許可：',
    directory: '次のフォルダーへのアクセスを許可：',
    mode: 'モードを切り替え：',
    modes: {
      acceptEdits: 'ファイルの編集をすべて確認なしで許可',
      auto: '自動モードにする（エージェント自身のチェックで判断）',
      bypassPermissions: '今後は一切確認しない',
      default: '編集やコマンドの前に確認する',
      plan: 'プランの作成だけを行い、何も変更しない',
    },
    savedIn: (path) => `保存先 ${path}`,
    forNow: 'この会話の間だけ',
  },
}

export const t = catalogue(en, ja)
