import { localized } from '../../system/language.ts'

export const words = localized(
  {
    tagline: 'Answer your coding agent from your phone.',
    nativeWindows:
      'Native Windows is not supported, since agents run their hooks in PowerShell there. Install WSL with "wsl --install", and run the agent and nodbell inside it.',
    usage: 'Usage',
    commands: 'Commands',
    options: 'Options',
    more: 'Run "nodbell COMMAND --help" for a command\'s options, or "nodbell --version".',
    unknownCommand: (name: string) => `There is no command "${name}". Run "nodbell --help" for the list.`,
    seeHelp: (name: string) => `Run "nodbell ${name} --help" for its usage.`,
    tooMany: (argument: string) => `"${argument}" is one argument too many.`,
  },
  {
    tagline: 'コーディングエージェントに、スマートフォンから回答します。',
    nativeWindows:
      'Windows ではフックが PowerShell で実行されるため、直接は使えません。「wsl --install」で WSL を入れ、その中でエージェントと nodbell を実行してください。',
    usage: '使い方',
    commands: 'コマンド',
    options: 'オプション',
    more: '各コマンドのオプションは「nodbell COMMAND --help」、バージョンは「nodbell --version」で確認できます。',
    unknownCommand: (name) => `「${name}」というコマンドはありません。「nodbell --help」で一覧を確認してください。`,
    seeHelp: (name) => `使い方は「nodbell ${name} --help」で確認できます。`,
    tooMany: (argument) => `引数「${argument}」が余分です。`,
  },
)
