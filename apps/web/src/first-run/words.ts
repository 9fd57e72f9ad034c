import { catalogue } from '../language/language.ts'

const en = {
  firstRun: {
    title: 'Welcome to nodbell',
    text: 'When your coding agent needs you, this device rings, shows what it wants, and lets you answer.',
    inviteHint: 'Your relay prints one when it first starts. For another, run "nodbell-relay invite".',
    name: 'Name of this device',
    start: 'Get started',
    join: 'Join an existing account',
    wrongAddress: (address: string): string =>
      `The relay is meant to be opened at ${address}. Open the app there. Your invite is still unused.`,
    install: {
      title: 'Add nodbell to your Home Screen',
      text: 'On an iPhone or iPad, only apps on the Home Screen can ring.',
      copy: 'Copy your invite. It is still unused.',
      add: 'Tap Share, then "Add to Home Screen".',
      paste: 'Open nodbell from the Home Screen, and paste the invite.',
      open: 'Open nodbell from the Home Screen.',
    },
  },
  joining: {
    title: 'Join your account',
    text: 'On a device that already has nodbell, choose "Add a device", and scan or type this code. It works for 10 minutes.',
    qr: 'The pairing code as a QR code',
    checkTitle: 'Do these match?',
    checkText: 'Your other device should show the same characters.',
    match: 'They match',
    differ: 'They differ',
    failed: 'This device has not joined',
  },
}

const ja: typeof en = {
  firstRun: {
    title: 'nodbell へようこそ',
    text: 'コーディングエージェントが確認を求めると、このデバイスに通知が届きます。内容を見て、その場で答えられます。',
    inviteHint: 'リレーの初回起動時に表示されます。「nodbell-relay invite」で再発行できます。',
    name: 'このデバイスの名前',
    start: 'はじめる',
    join: '既存のアカウントに参加',
    wrongAddress: (address) =>
      `このリレーのアドレスは ${address} です。そちらでアプリを開いてください。招待コードはまだ使われていません。`,
    install: {
      title: 'ホーム画面に追加してください',
      text: 'iPhone と iPad では、ホーム画面に追加したアプリだけが通知を受け取れます。',
      copy: '招待コードをコピーします。コードはまだ使われていません。',
      add: '共有ボタンから「ホーム画面に追加」を選びます。',
      paste: 'ホーム画面から nodbell を開き、招待コードを貼り付けます。',
      open: 'ホーム画面から nodbell を開きます。',
    },
  },
  joining: {
    title: 'アカウントに参加',
    text: 'すでに nodbell を使っているデバイスで「デバイスを追加」を選び、このコードを読み取るか入力してください。10分間有効です。',
    qr: 'ペアリングコードの QR コード',
    checkTitle: '一致していますか？',
    checkText: 'もう一方のデバイスにも、同じ文字が表示されているはずです。',
    match: '一致している',
    differ: '一致していない',
    failed: '参加できませんでした',
  },
}

export const t = catalogue(en, ja)
