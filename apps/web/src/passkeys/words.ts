import { catalogue } from '../language/language.ts'

const remedy = (level: string, verb = 'Vouch'): string =>
  `${verb} for it in Settings on a device with an earlier passkey, or run "nodbell config set passkey ${level}" on the machine, which covers its next requests.`
const remedyJa = (level: string): string =>
  `以前からパスキーのあるデバイスの設定で保証するか、マシンで「nodbell config set passkey ${level}」を実行してください（次のリクエストから有効です）。`

const en = {
  passkeys: {
    title: 'Passkeys',
    hint: 'A machine can ask for your face or fingerprint before its agent acts. The machine checks it, not the relay.',
    make: 'Create a passkey',
    makeAnother: 'Create another passkey',
    has: 'Has a passkey',
    hasNone: 'No passkey',
    turnOn:
      'Turn the check on at each machine. With "always" in place of "flagged", it covers every answer that lets the agent act.',
    vouch: 'Vouch',
    vouched: 'Vouched for',
    vouchTitle: (name: string): string => `Vouch for ${name}?`,
    vouchText:
      'Machines that accept your passkey will accept this device and its present passkey too. Go on only if both are yours.',
    newDevice: (level: string): string =>
      `This device is newer than the machine's check, so it can only deny. ${remedy(level)}`,
    missing: (level: string): string =>
      `This machine asks for a passkey, and this device has none. Create one in Settings. ${remedy(level, 'Then vouch')}`,
    notAccepted: (level: string): string => `This device's passkey is newer than the machine's check. ${remedy(level)}`,
    cancelled: 'The passkey check was cancelled or failed. Try again.',
    unsupported: 'Passkeys do not work here. They need a browser that has them, and an address with a domain name.',
  },
}

const ja: typeof en = {
  passkeys: {
    title: 'パスキー',
    hint: 'エージェントが動く前に、顔や指紋での確認を必須にできます。検証するのは、リレーではなくマシンです。',
    make: 'パスキーを作成',
    makeAnother: '別のパスキーを作成',
    has: 'パスキーあり',
    hasNone: 'パスキーなし',
    turnOn:
      '各マシンで確認をオンにします。「flagged」を「always」にすると、エージェントを動かすすべての回答が対象になります。',
    vouch: '保証する',
    vouched: '保証済み',
    vouchTitle: (name) => `${name} を保証しますか？`,
    vouchText:
      'あなたのパスキーを受け入れているマシンは、このデバイスと現在のパスキーも受け入れるようになります。どちらも自分のものである場合だけ続けてください。',
    newDevice: (level) => `このデバイスはマシンの設定より後に追加されたため、拒否しかできません。${remedyJa(level)}`,
    missing: (level) =>
      `このマシンにはパスキーが必要ですが、このデバイスにはありません。設定で作成してから、${remedyJa(level)}`,
    notAccepted: (level) => `このデバイスのパスキーは、マシンの設定より後に作られました。${remedyJa(level)}`,
    cancelled: 'パスキーの確認がキャンセルされたか、失敗しました。やり直してください。',
    unsupported: 'ここではパスキーを使えません。対応ブラウザーと、ドメイン名のあるアドレスが必要です。',
  },
}

export const t = catalogue(en, ja)
