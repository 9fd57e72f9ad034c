import { catalogue } from '../language/language.ts'

const en = {
  members: {
    groups: { machine: 'Machines', device: 'Devices' },
    hints: {
      machine: 'Where your agents work. A machine can ask, but never approve.',
      device: 'Where you answer. With a second device, losing one does not lock you out.',
    },
    founder: 'Started the account',
    addedBy: (name: string): string => `Added by ${name}`,
    sinceRemoved: 'since removed',
    remove: 'Remove',
    removeNamed: (name: string): string => `Remove ${name}`,
    removeTitle: (name: string): string => `Remove ${name}?`,
    removeText: {
      machine: 'It will no longer reach you, and its open requests can no longer be answered here.',
      device: 'It will no longer ring, read new requests or answer them.',
    },
    removeSelf: 'This device will leave the account, and erase its keys and history.',
    brought: 'It added these members, which stay. Remove any that you do not know:',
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
    sinceRemoved: '追加元は削除済み',
    remove: '削除',
    removeNamed: (name) => `${name} を削除`,
    removeTitle: (name) => `${name} を削除しますか？`,
    removeText: {
      machine: 'このマシンからは何も届かなくなり、回答待ちのリクエストにもここからは答えられなくなります。',
      device: 'このデバイスには通知が届かなくなり、新しいリクエストの閲覧も回答もできなくなります。',
    },
    removeSelf: 'このデバイスはアカウントから外れ、鍵と履歴が消去されます。',
    brought: 'このデバイスが追加した次のメンバーは残ります。心当たりのないものは削除してください。',
  },
}

export const t = catalogue(en, ja)
