import { localized } from '../../system/language.ts'

export const words = localized(
  {
    pairSummary: 'Join your account, install the hooks, and ring once',
    pairDetails:
      'URL is your relay. The app\'s "Add a machine" has it as URL#ACCOUNT, which needs no check of characters.',
    nameOption: "The machine's name on cards (default: the host name)",
    caOption: 'Also trust this PEM certificate, and remember it (default: NODE_EXTRA_CA_CERTS)',
    headerOption: 'Send "Name: value" with every call, for a proxy that wants a login. May be repeated',
    badHeader: 'Write each --header as "Name: value", in ASCII.',
    ownHeader: (name: string) =>
      `nodbell needs the header ${name} itself. Have the proxy take its token in another one.`,
    headersReplaced: 'It uses the new headers from now on.',
    noInstallOption: 'Leave the hooks for "nodbell install"',
    noAddress: 'Give the address of your relay, as in "nodbell pair https://bell.example.com".',
    badAddress: (typed: string) => `"${typed}" is not the address of a relay. It looks like https://bell.example.com.`,
    badPin: 'What follows "#" is not an account. Copy the whole command from the app.',
    badName: (most: number) => `A name is one line of 1 to ${most} visible characters. Choose one with --name.`,
    badCa: (path: string) => `${path} is missing, or holds no PEM certificate. Give the certificate of the relay's CA.`,
    replace: (account: string, relay: string) =>
      `This machine is paired with account ${account} at ${relay}.\nReplace that pairing?`,
    kept: 'Kept the pairing.',
    scan: (app: string) => `In the nodbell app (${app}), tap "Add a machine", and scan or type this code.`,
    code: 'Pairing code',
    waiting: 'Waiting for the app. The code works once, for 10 minutes.',
    compare: (check: string) => `\n  Check: ${check}\n\nDoes the app show the same 12 characters?`,
    mismatch: 'Not paired: someone else may have taken the code. Run "nodbell pair" again for a new one.',
    interrupted: 'Not paired. Run "nodbell pair" to start again.',
    paired: (account: string) => `Paired with account ${account}.`,
    allows:
      'Your devices can now answer, read, write to and stop the agents on this machine, and see their changes and files. To allow less, run "nodbell config set feed off" or "nodbell config set replies off".',
    passkeyOff: 'The passkey check belonged to the old pairing. Turn it on again with "nodbell config set passkey".',
    greetingTitle: 'Paired',
    greeting: 'This machine will ring here when an agent needs you.',
    greeted: 'Sent a first notice to your devices.',
    unpairSummary: "Leave the account, and delete this machine's keys",
    unpaired: 'Unpaired.',
    hooksStay: 'The hooks stay until "nodbell uninstall".',
    wasNotPaired: 'This machine was not paired.',
    stillListed: (cause: string) => `The app still lists this machine, so remove it there. ${cause}`,
    exportSummary: 'Print the pairing as one secret, for containers and CI',
    exportDetails:
      'Set it as NODBELL_SECRET. Whoever has it can send events as this machine and read their answers, but cannot approve. Export it again whenever you remove a device.',
    exportedOffline: (cause: string) =>
      `The secret may not know of a device that was removed lately, so export it again later. ${cause}`,
    exportAgain: 'An exported secret keeps the old check. Run "nodbell export" again, and replace it.',
    secretIsCurrent: 'NODBELL_SECRET knows of every removed device that the relay has shown.',
    secretIsOutdated: (names: string) =>
      `NODBELL_SECRET is older than the removal of ${names}, which a dishonest relay could hide from a new host. Run "nodbell export" again, and replace the secret.`,
    badLevel: 'The passkey check is "off", "flagged" or "always". Choose one of those.',
    levelOnly: (cause: string) => `Only the level was changed. ${cause}`,
    noPasskey: "No device has a passkey yet. Make one in the app's settings first.",
    passkeys: (count: number) => (count === 1 ? '1 passkey' : `${count} passkeys`),
    changed: (passkeys: string) => `${passkeys} (the device or a passkey is new since the check was set)`,
    acceptPasskeys:
      'Later devices and passkeys count only if one of these passkeys vouches for them.\nAre these all yours?',
    passkeysRefused: 'No device or passkey was accepted. Remove those that are not yours in the app, and try again.',
    noUsablePasskey: (level: string) =>
      `No device has a passkey that this machine accepts, so whatever needs one is refused. Create one in the app's settings, and run "nodbell config set passkey ${level}" again.`,
  },
  {
    pairSummary: 'アカウントに参加し、フックをインストールして、1 回鳴らす',
    pairDetails:
      'URL はリレーのアドレスです。アプリの「マシンを追加」にある URL#ACCOUNT を使うと、確認文字の照合を省けます。',
    nameOption: 'カードに表示するマシン名 (既定: ホスト名)',
    caOption: 'この PEM 証明書も信頼し、記憶する (既定: NODE_EXTRA_CA_CERTS)',
    headerOption: 'ログインが必要なプロキシ向けに、「名前: 値」を毎回送る。複数回指定できます',
    badHeader: '--header は「名前: 値」の形で、ASCII 文字で書いてください。',
    ownHeader: (name) =>
      `${name} ヘッダーは nodbell 自身が使います。プロキシには別のヘッダーでトークンを渡してください。`,
    headersReplaced: '今後は新しいヘッダーを使います。',
    noInstallOption: 'フックは後で「nodbell install」で入れる',
    noAddress: '「nodbell pair https://bell.example.com」のように、リレーのアドレスを指定してください。',
    badAddress: (typed) =>
      `「${typed}」はリレーのアドレスではありません。https://bell.example.com のように指定してください。`,
    badPin: '「#」の後ろがアカウントではありません。アプリからコマンド全体をコピーしてください。',
    badName: (most) => `名前は 1 行、${most} 文字以内の見える文字にしてください。--name で指定できます。`,
    badCa: (path) => `${path} がないか、PEM 証明書を含んでいません。リレーの CA 証明書を指定してください。`,
    replace: (account, relay) =>
      `このマシンは ${relay} のアカウント ${account} とペアリング済みです。\n置き換えますか?`,
    kept: 'ペアリングはそのままにしました。',
    scan: (app) => `nodbell アプリ (${app}) で「マシンを追加」をタップし、このコードを読み取るか入力してください。`,
    code: 'ペアリングコード',
    waiting: 'アプリを待っています。コードは 10 分間、1 回だけ使えます。',
    compare: (check) => `\n  確認文字: ${check}\n\nアプリにも同じ 12 文字が表示されていますか?`,
    mismatch:
      'ペアリングを中止しました。コードを誰かに使われた可能性があります。「nodbell pair」をやり直してください。',
    interrupted: 'ペアリングを中止しました。やり直すには「nodbell pair」を実行してください。',
    paired: (account) => `アカウント ${account} とペアリングしました。`,
    allows:
      'デバイスから、このマシンのエージェントへの回答、会話の閲覧、メッセージの送信、停止、変更とファイルの確認ができます。制限するには「nodbell config set feed off」または「nodbell config set replies off」を実行してください。',
    passkeyOff:
      'パスキーの確認は以前のペアリングの設定です。「nodbell config set passkey」でもう一度オンにしてください。',
    greetingTitle: 'ペアリング完了',
    greeting: 'エージェントがあなたを必要とするとき、このマシンからここに通知が届きます。',
    greeted: '最初の通知をデバイスに送りました。',
    unpairSummary: 'アカウントから抜けて、このマシンの鍵を削除する',
    unpaired: 'ペアリングを解除しました。',
    hooksStay: 'フックは「nodbell uninstall」を実行するまで残ります。',
    wasNotPaired: 'このマシンはペアリングされていません。',
    stillListed: (cause) => `アプリにはこのマシンが残っています。アプリで削除してください。${cause}`,
    exportSummary: 'コンテナや CI 向けに、ペアリングを 1 つのシークレットとして出力する',
    exportDetails:
      'NODBELL_SECRET に設定して使います。これがあれば、このマシンとしてイベントを送り回答を読めますが、承認はできません。デバイスを削除したら、出力し直してください。',
    exportedOffline: (cause) =>
      `最近削除されたデバイスがシークレットに反映されていない可能性があります。後で出力し直してください。${cause}`,
    exportAgain: '出力済みのシークレットは以前の設定のままです。「nodbell export」で出力し直して、置き換えてください。',
    secretIsCurrent: 'リレーが示したデバイスの削除は、すべて NODBELL_SECRET に反映されています。',
    secretIsOutdated: (names) =>
      `NODBELL_SECRET は ${names} の削除より古いため、不正なリレーはその削除を新しいホストから隠せます。「nodbell export」で出力し直して、置き換えてください。`,
    badLevel: 'パスキーの確認は「off」「flagged」「always」のいずれかを指定してください。',
    levelOnly: (cause) => `レベルだけを変更しました。${cause}`,
    noPasskey: 'パスキーを持つデバイスがありません。先にアプリの設定で作成してください。',
    passkeys: (count) => `パスキー ${count} 個`,
    changed: (passkeys) => `${passkeys} (前回の設定より新しいデバイスかパスキーです)`,
    acceptPasskeys:
      '今後追加するデバイスやパスキーは、これらのパスキーが保証した場合だけ有効になります。\nすべて自分のものですか?',
    passkeysRefused:
      'デバイスとパスキーは承認していません。心当たりのないデバイスをアプリで削除してから、やり直してください。',
    noUsablePasskey: (level) =>
      `このマシンが認めるパスキーを持つデバイスがないため、パスキーが必要な操作はすべて拒否されます。アプリの設定で作成し、「nodbell config set passkey ${level}」をもう一度実行してください。`,
  },
)
