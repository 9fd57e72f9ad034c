import { localized } from '../system/language.ts'

export const words = localized(
  {
    headings: {
      command: 'Run a command?',
      file: 'Change a file?',
      tool: 'Use a tool?',
      questions: 'A question for you',
      plan: 'Approve a plan?',
      form: 'A form to fill in',
      confirm: 'Yes or no?',
      oversized: 'Too large to show',
      finished: 'Finished',
      failed: 'Failed',
      attention: 'Needs you in the terminal',
      working: 'Working',
      ended: 'Ended',
    },
    flagged: '⚠ Flagged as risky',
    allow: 'Allow',
    deny: 'Deny',
    yes: 'Yes',
    no: 'No',
    slow: 'no response in time',
    failed: (program: string, cause: string) =>
      `${program} did not confirm a desktop notification (${cause}). Check that it works, or run "nodbell config desktop off".`,
  },
  {
    headings: {
      command: 'コマンドを実行しますか？',
      file: 'ファイルを変更しますか？',
      tool: 'ツールを使用しますか？',
      questions: '質問があります',
      plan: '計画を承認しますか？',
      form: 'フォームへの入力が必要です',
      confirm: '確認してください',
      oversized: '大きすぎて表示できません',
      finished: '完了しました',
      failed: '失敗しました',
      attention: 'ターミナルでの操作が必要です',
      working: '作業中',
      ended: '終了しました',
    },
    flagged: '⚠ 危険な操作の可能性があります',
    allow: '許可',
    deny: '拒否',
    yes: 'はい',
    no: 'いいえ',
    slow: '時間内に応答なし',
    failed: (program, cause) =>
      `${program} によるデスクトップ通知を確認できませんでした (${cause})。動作を確認するか、「nodbell config desktop off」を実行してください。`,
  },
)
