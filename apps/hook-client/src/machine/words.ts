import { localized } from '../system/language.ts'
import { Problem } from '../system/problem.ts'

export const words = localized(
  {
    notPaired: 'This machine is not paired. Run "nodbell pair URL" with the address of your relay.',
    badPairing: (path: string) =>
      `${path} is damaged, or is from a newer nodbell. Restore it or update nodbell; or delete it, and pair again.`,
    loginPage:
      'a login page answered in its place. Have the proxy let /api/ through, or give its token to "nodbell pair URL --header"',
    pairingChanged:
      'Another nodbell command changed the pairing meanwhile, so this one did not. Check "nodbell status", and try again.',
    needsHttps: 'a program is downloaded only over https://',
    noResponse: (seconds: number) => `no response in ${seconds} s`,
    badSecret: 'NODBELL_SECRET is not a whole secret. Set it to all of what "nodbell export" prints.',
    secretIsSet: 'NODBELL_SECRET is set, and this cannot change it. Unset it, make the change, and export it again.',
  },
  {
    notPaired:
      'このマシンはペアリングされていません。リレーのアドレスを指定して「nodbell pair URL」を実行してください。',
    badPairing: (path) =>
      `${path} が壊れているか、新しい nodbell のものです。復元するか nodbell を更新してください。削除してペアリングし直すこともできます。`,
    loginPage:
      '代わりにログインページが応答しました。プロキシで /api/ を通すか、トークンを「nodbell pair URL --header」で指定してください',
    pairingChanged:
      '別の nodbell コマンドが先にペアリングを変更したため、中止しました。「nodbell status」を確認して、やり直してください。',
    needsHttps: 'プログラムのダウンロードには https:// が必要です',
    noResponse: (seconds) => `${seconds} 秒以内に応答なし`,
    badSecret: 'NODBELL_SECRET が完全ではありません。「nodbell export」の出力全体を設定してください。',
    secretIsSet:
      'NODBELL_SECRET が設定されているため変更できません。変数を解除して変更し、もう一度エクスポートしてください。',
  },
)

export const notPaired = (): Problem => new Problem(words.notPaired)
