// The members that this device has added, from its "Confirm" until it knows that they have finished pairing.
import { signal } from '@preact/signals'
import { admit, type api, limits, type Member, type Newcomer, nameOf, type OutputOf, type Roster } from '#protocol'
import { type Added, read, update } from '../device/database.ts'
import type { Device } from '../device/device.ts'

export type MemberFacts = OutputOf<typeof api.readMembers>

/** A newcomer waits this long for its welcome at most, and then gives up. */
const FINISH_MS = 2 * limits.pairingMs

export const added = signal<Added[]>([])

export async function loadAdded({ database }: Device): Promise<void> {
  added.value = (await read(database, 'added')) ?? []
}

async function change({ database }: Device, signKey: string, next?: Added): Promise<void> {
  added.value = await update(database, 'added', (list = []) => [
    ...list.filter((one) => one.signKey !== signKey),
    ...(next ? [next] : []),
  ])
}

export const memberOf = ({ members }: Roster, { signKey }: Added): Member | undefined =>
  members.find((member) => member.signKey === signKey)

/** Admits a newcomer. It is noted first, so that it is not forgotten if the page ends half way. */
export async function addNewcomer(device: Device, newcomer: Newcomer): Promise<void> {
  const note = { signKey: newcomer.offer.signKey, at: Date.now() }
  await change(device, note.signKey, note)
  const { check } = await admit(device, newcomer)
  await change(device, note.signKey, { ...note, check })
}

export const hideCheck = (device: Device, note: Added): Promise<void> =>
  change(device, note.signKey, { ...note, check: undefined })

/** Removes each newcomer that has never signed in, once its time is up or another of its name has been added. */
export async function removeUnfinished(device: Device, facts: MemberFacts): Promise<void> {
  await loadAdded(device)
  const roster = await device.roster()
  const nameFor = (member: Member | undefined): Promise<string> | undefined => member && nameOf(device.self, member)
  const notes = await Promise.all(
    added.value.map(async (note) => ({ note, name: await nameFor(memberOf(roster, note)) })),
  )
  for (const { note, name } of notes) {
    const member = memberOf(roster, note)
    const known = facts.members.find(({ id }) => id === member?.id)
    const isReplaced = !!name && notes.some((other) => other.name === name && other.note.at > note.at)
    const isOver = isReplaced || Date.now() - note.at > FINISH_MS
    if (!isOver && (note.check || !known?.seenAt)) continue
    // A relay that has lost data since cannot know whether the newcomer ever came.
    const isSure = known && known.addedAt < note.at + FINISH_MS && (facts.restoredAt ?? 0) < known.addedAt
    if (isSure && !known.seenAt) await device.append({ op: 'remove', member: known.id })
    await change(device, note.signKey)
  }
}
