import { catalogue, pair } from '../language/language.ts'

const en = {
  members: {
    groups: { machine: 'Machines', device: 'Devices' },
    hints: {
      machine: 'Where your agents work. A machine can ask, but never approve.',
      device: 'Where you answer. With a second device, losing one does not lock you out.',
    },
    founder: 'Started the account',
    addedBy: (name: string): string => `Added by ${name}`,
    online: 'Online',
    seen: (ago: string): string => `Last seen: ${ago}`,
    notSeen: 'Not seen yet',
    unfinished: 'Has not finished pairing',
    version: (version: string): string => `Version ${version}`,
    outdatedTitle: (names: string): string => `${names} cannot ring`,
    outdated:
      'The nodbell there is too old for the relay. Install the new version, run "nodbell install", and restart the agents.',
    silent: 'It has been silent for over a week. If you still use it, run "nodbell doctor" there. If not, remove it.',
    name: 'Name',
    renameNamed: (name: string): string => `Rename ${name}`,
    save: 'Save',
    remove: 'Remove',
    removeNamed: (name: string): string => `Remove ${name}`,
    removeTitle: (name: string): string => `Remove ${name}?`,
    removeText: {
      machine: 'It will no longer reach you, and its open requests can no longer be answered here.',
      device: 'It will no longer ring, read new requests or answer them.',
    },
    removeSelf: 'This device will leave the account, and erase its keys and history.',
    brought: 'It added these members, which stay. Remove any that you do not know:',
    exportAgain:
      'An exported secret does not know of a later removal. Afterwards, run "nodbell export" again on these machines, and replace their NODBELL_SECRET:',
  },
  added: {
    check: 'Check characters',
    title: (name: string): string => `${name} was added`,
    compare: 'If it asks, check that it shows these same characters. If they differ, or it has stopped waiting, undo.',
    undo: 'Undo',
    needsVouch: 'A machine with the passkey check on takes only Deny from a new device, until you vouch for it.',
    vouch: 'Vouch with your passkey',
    vouched: 'Vouched for. If it creates a passkey of its own, vouch for that in Settings.',
  },
  restore: {
    choose: { device: 'Tick the other devices that you still have', machine: 'Untick any machine that is not yours' },
    removes: 'These will be removed, and would have to pair again:',
    bringBack: 'Bring the account back',
    backupTitle: 'Check your members',
    backupText: (time: string): string =>
      `The relay was restored from a backup (${time}). A device that you removed after that backup may be a member again.`,
    confirm: 'Confirm members',
  },
  storage: {
    title: "This device's keys",
    safe: pair('Kept safe', 'The browser has agreed not to erase them to free up space.'),
    atRisk: pair(
      'The browser may erase your keys',
      'It may do so when space runs short, and this device would have to join again. Installing the app protects them.',
    ),
    refused: 'The browser said no. Turn on notifications or install the app, and ask again.',
    ask: 'Ask the browser to keep them',
    install: 'Install the app',
    notNow: 'Not now',
  },
}

const ja: typeof en = {
  members: {
    groups: { machine: 'マシン', device: 'デバイス' },
    hints: {
      machine: 'エージェントが動く場所です。マシンは確認を求めるだけで、承認はできません。',
      device: '回答に使う端末です。2台あれば、1台をなくしても使い続けられます。',
    },
    founder: '最初のデバイス',
    addedBy: (name) => `${name} が追加`,
    online: 'オンライン',
    seen: (ago) => `最終接続: ${ago}`,
    notSeen: '接続の記録なし',
    unfinished: 'ペアリング未完了',
    version: (version) => `バージョン ${version}`,
    outdatedTitle: (names) => `${names} から通知できません`,
    outdated:
      'マシンの nodbell が古く、リレーに対応していません。新しいバージョンを入れて「nodbell install」を実行し、エージェントを再起動してください。',
    silent:
      '1週間以上接続がありません。使用中なら、そのマシンで「nodbell doctor」を実行してください。不要なら削除してください。',
    name: '名前',
    renameNamed: (name) => `${name} の名前を変更`,
    save: '保存',
    remove: '削除',
    removeNamed: (name) => `${name} を削除`,
    removeTitle: (name) => `${name} を削除しますか？`,
    removeText: {
      machine: 'このマシンからは何も届かなくなり、回答待ちのリクエストにもここからは答えられなくなります。',
      device: 'このデバイスには通知が届かなくなり、新しいリクエストの閲覧も回答もできなくなります。',
    },
    removeSelf: 'このデバイスはアカウントから外れ、鍵と履歴が消去されます。',
    brought: 'このデバイスが追加した次のメンバーは残ります。心当たりのないものは削除してください。',
    exportAgain:
      '出力済みのシークレットには、その後の削除が反映されません。削除したら、次のマシンで「nodbell export」を実行し直し、NODBELL_SECRET を置き換えてください。',
  },
  added: {
    check: '確認用の文字',
    title: (name) => `${name} を追加しました`,
    compare:
      '確認を求められたら、同じ文字が表示されているか見比べてください。違う場合や、相手が待機をやめている場合は、取り消してください。',
    undo: '取り消す',
    needsVouch: 'パスキーの確認がオンのマシンは、保証されるまで、新しいデバイスからは拒否しか受け付けません。',
    vouch: 'パスキーで保証する',
    vouched: '保証しました。このデバイスでパスキーを作成したら、そのパスキーも設定で保証してください。',
  },
  restore: {
    choose: { device: '今も手元にあるデバイスを選んでください', machine: '心当たりのないマシンは外してください' },
    removes: '次のメンバーは削除され、使うにはペアリングし直す必要があります。',
    bringBack: 'アカウントを復元',
    backupTitle: 'メンバーを確認してください',
    backupText: (time) =>
      `リレーがバックアップから復元されました（${time}）。バックアップの後に削除したデバイスが、メンバーに戻っている可能性があります。`,
    confirm: 'メンバーを確定',
  },
  storage: {
    title: 'このデバイスの鍵',
    safe: ['保護されています', '空き容量が減っても、ブラウザーは鍵を消去しません。'],
    atRisk: [
      '鍵が消去されるおそれがあります',
      '空き容量が減るとブラウザーが鍵を消去し、参加し直しが必要になることがあります。アプリをインストールすると保護されます。',
    ],
    refused: 'ブラウザーに断られました。通知をオンにするかアプリをインストールして、もう一度試してください。',
    ask: 'ブラウザーに保護を求める',
    install: 'アプリをインストール',
    notNow: '後で',
  },
}

export const t = catalogue(en, ja)
