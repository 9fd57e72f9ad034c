import { localized } from '../../../system/language.ts'

export const words = localized(
  {
    waits: 'Codex is waiting for you in its terminal.',
    unreachable: (cause: string) => `Codex's shared server could not be used, so its hooks ask instead: ${cause}`,
  },
  {
    waits: 'Codex がターミナルで応答を待っています。',
    unreachable: (cause) => `Codex の共有サーバーを使えないため、代わりにフックで確認します: ${cause}`,
  },
)
