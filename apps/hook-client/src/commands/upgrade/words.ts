import { localized } from '../../system/language.ts'

export const words = localized(
  {
    summary: 'Get the newest nodbell from where this one came from, and refresh its hooks',
    details:
      'SOURCE is the address or the folder of a release. For a client that npm installed, it may also be a tarball or\ngit+URL. It is remembered. A client in a clone is upgraded by pulling and building there.',
    upgrading: (source: string) => `Upgrading from ${source}`,
    upgraded: (former: string, now: string) =>
      former === now ? `nodbell ${now} is the newest version there.` : `Upgraded nodbell from ${former} to ${now}.`,
    unknownSource: 'It is not known where this nodbell came from. Name its source once, as "nodbell upgrade SOURCE".',
    isClone: (folder: string) =>
      `This nodbell runs from the clone ${folder}, and git knows its source. Leave out SOURCE.`,
    otherManager: (file: string) =>
      `${file} is not a global package of npm. Upgrade it with what installed it, and then run "nodbell install".`,
    cannotGet: (path: string, cause: string) =>
      `Could not get ${path} (${cause}). Nothing was changed. Check the address and the network, and try again.`,
    notInRelease: (release: string) =>
      `${release} has no nodbell for this machine. Nothing was changed. Check the address.`,
    badChecksum: (file: string) => `${file} does not match its checksum. Nothing was changed. Try again.`,
    doesNotStart:
      'The new nodbell does not start on this machine, so the hooks keep the old one. Check what its release needs.',
    older: (found: string, running: string, source: string) =>
      `The release has nodbell ${found}, and this is ${running}. Nothing was changed. To go back to it, run "nodbell upgrade ${source}".`,
    stepFailed: (step: string, cause: string) =>
      `"${step}" failed (${cause}), so the hooks keep the old nodbell. Correct what it reported, and try again.`,
  },
  {
    summary: 'インストール元から最新の nodbell を取得し、フックを更新する',
    details:
      'SOURCE は、リリースのアドレスまたはフォルダーです。npm でインストールした場合は、tarball や git+URL も指定できます。\n指定した場所は記憶されます。クローンから実行している場合は、そこで pull とビルドを行います。',
    upgrading: (source) => `${source} からアップグレードします`,
    upgraded: (former, now) =>
      former === now
        ? `nodbell ${now} が最新のバージョンです。`
        : `nodbell を ${former} から ${now} にアップグレードしました。`,
    unknownSource:
      'この nodbell のインストール元が分かりません。一度だけ「nodbell upgrade SOURCE」の形で指定してください。',
    isClone: (folder) =>
      `この nodbell はクローン ${folder} から実行されており、取得元は git が知っています。SOURCE は省いてください。`,
    otherManager: (file) =>
      `${file} は npm のグローバルパッケージではありません。インストールに使ったツールで更新してから「nodbell install」を実行してください。`,
    cannotGet: (path, cause) =>
      `${path} を取得できませんでした（${cause}）。何も変更していません。アドレスとネットワークを確認して、やり直してください。`,
    notInRelease: (release) =>
      `${release} に、このマシン用の nodbell がありません。何も変更していません。アドレスを確認してください。`,
    badChecksum: (file) => `${file} のチェックサムが一致しません。何も変更していません。やり直してください。`,
    doesNotStart:
      '新しい nodbell がこのマシンで起動しないため、フックは古いものを使い続けます。リリースの動作要件を確認してください。',
    older: (found, running, source) =>
      `リリースにあるのは nodbell ${found} で、現在は ${running} です。何も変更していません。戻す場合は「nodbell upgrade ${source}」を実行してください。`,
    stepFailed: (step, cause) =>
      `「${step}」が失敗したため（${cause}）、フックは古い nodbell を使い続けます。表示された問題を直して、やり直してください。`,
  },
)
