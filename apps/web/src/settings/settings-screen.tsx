import type { JSX } from 'preact'
import { api } from '#protocol'
import { offersAllow } from '../device/platform.ts'
import type { Language } from '../language/language.ts'
import { common } from '../language/words.ts'
import { StorageSettings } from '../members/storage.tsx'
import { PasskeySettings } from '../passkeys/passkey-settings.tsx'
import { NotificationsPrompt } from '../push/notifications-prompt.tsx'
import { useSession } from '../store/session.ts'
import { startOver } from '../store/start-over.ts'
import { useAction } from '../ui/action.tsx'
import { ConfirmButton } from '../ui/confirm.tsx'
import { Section, Select, Switch } from '../ui/controls.tsx'
import { Icon } from '../ui/icon.tsx'
import { Page } from '../ui/page.tsx'
import { MuteSettings, QuietSettings } from './quiet.tsx'
import { t } from './words.ts'

export function SettingsScreen(): JSX.Element {
  const { device, choices, notifications } = useSession()
  const action = useAction()
  const settings = choices.settings.value
  const [trustTitle, trustText] =
    device.relay.origin === location.origin ? t.settings.sameOrigin : t.settings.otherOrigin

  async function setLanguage(language: Language | undefined): Promise<void> {
    await choices.changeSettings({ language })
    location.reload()
  }

  async function deleteAccount(): Promise<void> {
    await device.call(api.deleteAccount, {})
    await startOver(device.database)
  }

  return (
    <Page title={common.screens.settings}>
      <NotificationsPrompt />
      <Section title={common.screens.notifications} failure={action.failure}>
        {notifications.state.value === 'on' && (
          <Switch label={t.settings.ring} value onChange={() => action.run(notifications.turnOff)} />
        )}
        <Switch
          label={t.settings.hideDetails}
          hint={t.settings.hideDetailsHint}
          value={!!settings.hideDetails}
          onChange={(hideDetails) => choices.changeSettings({ hideDetails })}
        />
        <Switch
          label={t.settings.allowButton}
          hint={t.settings.allowButtonHint}
          value={offersAllow(settings)}
          disabled={settings.hideDetails}
          onChange={(allowOnNotifications) => choices.changeSettings({ allowOnNotifications })}
        />
        <a href="#/push">
          <span>{common.screens.health}</span>
          <Icon name="next" />
        </a>
      </Section>
      <QuietSettings />
      <MuteSettings />
      <PasskeySettings />
      <StorageSettings />
      <Section title={t.settings.app}>
        <Select<Language | undefined>
          label={t.settings.language}
          value={settings.language}
          options={[
            [undefined, t.settings.automatic],
            ['en', 'English'],
            ['ja', '日本語'],
          ]}
          onChange={setLanguage}
        />
        <div class="row keyboard">
          <p>
            {t.settings.keyboard}
            <small>{t.settings.keyboardHint}</small>
          </p>
        </div>
      </Section>
      <Section title={t.settings.account}>
        <div class="row">
          <p>
            {t.settings.relay}
            <small>{device.relay.origin}</small>
          </p>
        </div>
        <div class="row">
          <p>
            {trustTitle}
            <small>{trustText}</small>
          </p>
        </div>
        <ConfirmButton
          label={t.settings.deleteAccount}
          title={t.settings.deleteAccountTitle}
          verb={common.delete}
          work={deleteAccount}
        >
          <p>{t.settings.deleteAccountText}</p>
        </ConfirmButton>
      </Section>
    </Page>
  )
}
