import { catalogue, plural } from './language.ts'

const en = {
  back: 'Back',
  cancel: 'Cancel',
  copy: 'Copy',
  copied: 'Copied',
  delete: 'Delete',
  dismiss: 'Dismiss',
  done: 'Done',
  off: 'Off',
  retry: 'Try again',
  update: 'Update',
  // The count is not formatted, because loading the browser's locale data would hold Home up.
  showMore: (count: number): string => `Show more (${count})`,
  thisDevice: 'This device',
  until: (time: string): string => `Until ${time}`,
  invite: 'Invite',
  addMember: { machine: 'Add a machine', device: 'Add a device' },
  screens: {
    home: 'Home',
    search: 'Search',
    members: 'Members',
    settings: 'Settings',
    health: 'Why did it not ring?',
    notifications: 'Notifications',
  },
  time: {
    now: 'now',
    /** Between the parts of a duration. */
    gap: ' ',
    ago: (span: string): string => `${span} ago`,
    seconds: (count: number): string => `${count} s`,
    minutes: (count: number): string => `${count} min`,
    hours: (count: number): string => `${count} h`,
    days: (count: number): string => plural(count, 'day'),
  },
}

const ja: typeof en = {
  back: '戻る',
  cancel: 'キャンセル',
  copy: 'コピー',
  copied: 'コピー済み',
  delete: '削除',
  dismiss: '確認済みにする',
  done: '完了',
  off: 'オフ',
  retry: '再試行',
  update: '更新',
  showMore: (count) => `さらに表示（${count}件）`,
  thisDevice: 'このデバイス',
  until: (time) => `${time} まで`,
  invite: '招待コード',
  addMember: { machine: 'マシンを追加', device: 'デバイスを追加' },
  screens: {
    home: 'ホーム',
    search: '検索',
    members: 'メンバー',
    settings: '設定',
    health: '通知が届かないとき',
    notifications: '通知',
  },
  time: {
    now: 'たった今',
    gap: '',
    ago: (span) => `${span}前`,
    seconds: (count) => `${count}秒`,
    minutes: (count) => `${count}分`,
    hours: (count) => `${count}時間`,
    days: (count) => `${count}日`,
  },
}

/** The words that several areas share. */
export const common = catalogue(en, ja)
