import type { Subject } from '#protocol'
import { catalogue } from '../language/language.ts'

const en = {
  kinds: {
    command: 'Run a command',
    file: 'Change a file',
    tool: 'Use a tool',
    questions: 'Question',
    plan: 'Plan',
    form: 'Form',
    confirm: 'Question',
    oversized: 'Too large to show',
    finished: 'Finished',
    said: 'Update',
    lost: 'Lost',
    failed: 'Failed',
    attention: 'Needs attention',
    message: 'Message',
    working: 'Prompt',
    ended: 'Conversation ended',
  } satisfies Record<Subject['kind'], string>,
  failures: {
    rate_limit: 'Rate limit reached',
    overloaded: 'The API is overloaded',
    authentication_failed: 'Sign-in failed',
    billing_error: 'Billing problem',
    invalid_request: 'The API refused the request',
    server_error: 'API error',
    max_output_tokens: 'Output limit reached',
    unknown: 'Unknown error',
  },
}

const ja: typeof en = {
  kinds: {
    command: 'コマンドの実行',
    file: 'ファイルの変更',
    tool: 'ツールの使用',
    questions: '質問',
    plan: 'プラン',
    form: 'フォーム',
    confirm: '質問',
    oversized: '表示できないサイズ',
    finished: '完了',
    said: '途中経過',
    lost: '応答なし',
    failed: '失敗',
    attention: '要確認',
    message: 'メッセージ',
    working: 'プロンプト',
    ended: '会話が終了',
  },
  failures: {
    rate_limit: 'レート制限に達しました',
    overloaded: 'API が混み合っています',
    authentication_failed: '認証に失敗しました',
    billing_error: '請求に問題があります',
    invalid_request: 'API がリクエストを拒否しました',
    server_error: 'API エラー',
    max_output_tokens: '出力の上限に達しました',
    unknown: '不明なエラー',
  },
}

/** The names of events, which lists need without the rest of the cards' words. */
export const names = catalogue(en, ja)
