import { launch } from './launch.ts'
import type { Screen } from './screens.ts'

/** Where PowerShell is when Windows's PATH is kept out of WSL. */
const POWERSHELL_DIR = '/mnt/c/Windows/System32/WindowsPowerShell/v1.0'

/** Windows shows toasts only for an app that it knows, so these come in PowerShell's name. */
const APP = String.raw`{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe`

const SCRIPT = [
  "$ErrorActionPreference = 'Stop'",
  '$toasts = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]',
  '$xml = $toasts::GetTemplateContent([Windows.UI.Notifications.ToastTemplateType]::ToastText02)',
  "$lines = $xml.GetElementsByTagName('text')",
  '[void] $lines.Item(0).AppendChild($xml.CreateTextNode([string] $env:NODBELL_TOAST_TITLE))',
  '[void] $lines.Item(1).AppendChild($xml.CreateTextNode([string] $env:NODBELL_TOAST_TEXT))',
  `$toasts::CreateToastNotifier('${APP}').Show([Windows.UI.Notifications.ToastNotification]::new($xml))`,
].join('; ')

/**
 * A toast plays a sound by default. Its text is passed in the environment, because PowerShell would parse arguments as
 * code.
 */
export const wsl: Screen = {
  async show({ title, text }, signal, callers) {
    const texts = { NODBELL_TOAST_TITLE: title, NODBELL_TOAST_TEXT: text }
    const env = {
      ...callers,
      ...texts,
      WSLENV: Object.keys(texts).join(':'),
      PATH: [process.env.PATH, POWERSHELL_DIR].filter(Boolean).join(':'),
    }
    const args = ['-NoProfile', '-NonInteractive', '-Command', SCRIPT]
    return (await launch('powershell.exe', args, signal, { env })) !== undefined
  },
}
