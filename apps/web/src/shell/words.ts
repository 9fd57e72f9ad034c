import { catalogue, pair } from '../language/language.ts'

const en = {
  offline: 'Offline',
  waiting: (count: number): string => `${count} waiting`,
  login: pair('Something else answers at this address', 'A proxy in front of the relay may want you to log in again.'),
  logIn: 'Log in',
  start: {
    insecure: 'nodbell needs HTTPS',
    insecureText:
      'Browsers give keys and notifications only to secure pages. Put the relay behind HTTPS, with Caddy or "tailscale serve" for example, and open that address. Your invite is still unused.',
    cannotStart: 'nodbell cannot start',
  },
}

const ja: typeof en = {
  offline: 'オフライン',
  waiting: (count) => `対応待ち ${count}`,
  login: ['リレー以外のものが応答しています', 'リレーの手前のプロキシで、再ログインが必要かもしれません。'],
  logIn: 'ログイン',
  start: {
    insecure: 'nodbell には HTTPS が必要です',
    insecureText:
      'ブラウザーは、安全なページでしか鍵と通知を使えません。Caddy や「tailscale serve」などでリレーを HTTPS にして、そのアドレスを開いてください。招待コードはまだ使われていません。',
    cannotStart: 'nodbell を起動できません',
  },
}

export const t = catalogue(en, ja)
