import { signal } from '@preact/signals'
import { useEffect } from 'preact/hooks'
import { api, DAY, type Member } from '#protocol'
import { type MemberFacts, removeUnfinished } from '../pairing/newcomers.ts'
import { useSession } from '../store/session.ts'

/** A machine connects only while it has work, so a weekend or a few days off say nothing. */
const SILENT_MS = 7 * DAY

export type Facts = MemberFacts['members'][number]

const facts = signal<MemberFacts>()

/**
 * What the relay says of the members. It is asked again whenever `turn` or the roster changes, a machine comes online
 * or goes offline, or the relay is back.
 */
export function useMemberFacts(turn: unknown): MemberFacts | undefined {
  const { device, store, sync } = useSession()
  const isLive = sync.state.value === 'live'
  const online = [...new Set(store.links.value.map(({ machine }) => machine))].sort().join()
  async function load(): Promise<void> {
    facts.value = await device.call(api.readMembers, {})
    await removeUnfinished(device, facts.value)
    await store.refresh()
  }
  // After a failure the last facts stay, and the app's header says that it is offline.
  useEffect(() => void (isLive && load().catch(() => {})), [turn, isLive, online, store.roster.value])
  return facts.value
}

/**
 * Whether a machine has not been heard from for so long that the user should know. A relay that was upgraded has no
 * record of earlier calls, so having none is no sign of silence.
 */
export function isSilent(member: Member, { seenAt }: Facts, now: number): boolean {
  return member.role === 'machine' && seenAt !== undefined && now - seenAt > SILENT_MS
}
