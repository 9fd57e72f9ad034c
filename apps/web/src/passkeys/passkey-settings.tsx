import type { JSX } from 'preact'
import { devicesOf } from '#protocol'
import { common } from '../language/words.ts'
import { useSession } from '../store/session.ts'
import { useAction } from '../ui/action.tsx'
import { ConfirmButton } from '../ui/confirm.tsx'
import { Section } from '../ui/controls.tsx'
import { Copyable } from '../ui/copyable.tsx'
import { makePasskey, ownPasskeys, vouch } from './passkeys.ts'
import { t } from './words.ts'

export function PasskeySettings(): JSX.Element {
  const { device, store } = useSession()
  const action = useAction()
  const roster = store.roster.value
  const own = ownPasskeys(device, roster)
  return (
    <Section title={t.passkeys.title} hint={t.passkeys.hint} failure={action.failure}>
      {devicesOf(roster).map(({ id, addedAt }) => {
        const passkey = roster.passkeys.findLast((candidate) => candidate.device === id)
        const subject = passkey?.id ?? id
        const name = store.nameOf(id)
        const isVouched = roster.vouches.some(
          (given) => given.subject === subject && own.some((by) => by.id === given.assertion.passkey),
        )
        // Whatever is older than this device's first passkey is accepted wherever that one is from the start.
        const canVouch = !isVouched && own[0] && own[0].addedAt < (passkey?.addedAt ?? addedAt)
        const facts = [
          id === device.self.id && common.thisDevice,
          passkey ? t.passkeys.has : t.passkeys.hasNone,
          isVouched && t.passkeys.vouched,
        ]
        return (
          <div class="row" key={id}>
            <p>
              {name}
              <small>{facts.filter(Boolean).join(' · ')}</small>
            </p>
            {canVouch && (
              <ConfirmButton
                label={t.passkeys.vouch}
                title={t.passkeys.vouchTitle(name)}
                verb={t.passkeys.vouch}
                work={() => vouch(device, subject).then(store.refresh)}
                isSafe
              >
                <p>{t.passkeys.vouchText}</p>
              </ConfirmButton>
            )}
          </div>
        )
      })}
      {own.length > 0 && (
        <div class="row">
          <div class="stack tight">
            <small>{t.passkeys.turnOn}</small>
            <Copyable text="nodbell config set passkey flagged" />
          </div>
        </div>
      )}
      <button
        type="button"
        class="quiet"
        disabled={action.isBusy}
        onClick={() => action.run(() => makePasskey(device, store.nameOf(device.self.id)).then(store.refresh))}
      >
        {own.length > 0 ? t.passkeys.makeAnother : t.passkeys.make}
      </button>
    </Section>
  )
}
