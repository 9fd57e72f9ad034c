import { catalogue, pair } from '../language/language.ts'

const en = {
  trouble: {
    startOver: 'Start over',
    startOverTitle: 'Erase this device?',
    startOverText: 'Its keys and history are erased. You can then join an account, or start a new one with an invite.',
    erase: 'Erase',
  },
  troubles: {
    member_removed: pair(
      'This device was removed',
      'It can no longer read or answer requests. Start over, and join again from another device.',
    ),
    unknown_account: pair(
      'The relay does not know this account',
      'Its database was wiped, or the account was deleted. With a new invite from "nodbell-relay invite" you can bring it back, and your machines stay paired.',
    ),
    wrong_origin: pair(
      "The relay's address has changed",
      'Keys stay with the address where they were made. Open the app at the new address and set it up there, or have the relay use this address again.',
    ),
    roster_forked: pair(
      'The member lists disagree',
      'The relay has lost changes that this device knows of, and the two lists cannot be merged. Most likely a device that you removed has since removed another member there. To put it right, run this at the relay. You can then bring the account back from this device.',
    ),
    no_public_url: pair(
      'The relay does not know its own address',
      'Its operator has to set NODBELL_PUBLIC_URL to the HTTPS address that it is reached at, and restart it.',
    ),
    client_too_old: pair('This app is too old for the relay', 'Update it. Your keys and history stay.'),
    relay_too_old: pair('The relay is too old for this app', 'Update the relay, and try again.'),
  },
}

const ja: typeof en = {
  trouble: {
    startOver: '最初からやり直す',
    startOverTitle: 'このデバイスのデータを消去しますか？',
    startOverText: '鍵と履歴が消去されます。その後、既存のアカウントに参加するか、招待コードで新しく始められます。',
    erase: '消去',
  },
  troubles: {
    member_removed: [
      'このデバイスは削除されました',
      'リクエストの閲覧も回答もできません。最初からやり直し、別のデバイスから追加し直してください。',
    ],
    unknown_account: [
      'リレーにこのアカウントがありません',
      'データベースが消去されたか、アカウントが削除されました。「nodbell-relay invite」の新しい招待コードで復元できます。マシンのペアリングもそのまま使えます。',
    ],
    wrong_origin: [
      'リレーのアドレスが変わりました',
      '鍵は、作成したときのアドレスでしか使えません。新しいアドレスでアプリを開いて設定するか、リレーをこのアドレスに戻してください。',
    ],
    roster_forked: [
      'メンバー一覧が食い違っています',
      'このデバイスが知っている変更がリレーから失われ、2つの一覧を統合できません。削除済みのデバイスが、リレー上で別のメンバーを削除した可能性があります。復旧するには、リレーで次を実行してください。その後、このデバイスからアカウントを復元できます。',
    ],
    no_public_url: [
      'リレーのアドレスが設定されていません',
      'リレーの管理者が NODBELL_PUBLIC_URL に HTTPS のアドレスを設定し、再起動する必要があります。',
    ],
    client_too_old: [
      'アプリの更新が必要です',
      'このバージョンはリレーに対応していません。更新しても、鍵と履歴は残ります。',
    ],
    relay_too_old: ['リレーの更新が必要です', 'リレーを更新してから、やり直してください。'],
  },
}

export const t = catalogue(en, ja)
