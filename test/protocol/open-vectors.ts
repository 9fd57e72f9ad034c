// Runs unchanged in Node and in a browser.
import {
  decode,
  decrypt,
  type Envelope,
  type ExportedKeys,
  encode,
  extendRoster,
  type FileRef,
  fromUtf8,
  importKeys,
  instructionChallenge,
  mailboxOf,
  type OrderOf,
  type Roster,
  readAnswer,
  type SealedCopy,
  type Self,
  unsealBody,
  unsealInstruction,
  unsealName,
  unsealOffer,
  unsealPreview,
  unsealReceipt,
  unsealReport,
  unsealStatus,
  unsealWelcome,
  verifyRoster,
} from '#protocol'

export interface Vectors {
  accountKey: string
  device: ExportedKeys
  machine: ExportedKeys
  entries: string[]
  pairing: { code: string; offer: string; welcome: string }
  event: { id: string; key: string; preview: string; body: string }
  answer: SealedCopy
  receipt: SealedCopy
  /** `piece` is the only one of the file that the instruction names. */
  remote: {
    link: string
    conversation: string
    status: SealedCopy
    instruction: Envelope
    reports: Envelope[]
    piece: string
  }
  /** Further entries: a device is added, adds another on one branch and is removed on the other, and the machine merges. */
  fork: string[]
}

/** All that the vectors open to, in the shape of their `expected`. */
export async function openVectors({
  accountKey,
  entries,
  pairing,
  event,
  answer,
  receipt,
  remote,
  fork,
  ...keys
}: Vectors): Promise<object> {
  const roster = await verifyRoster(entries)
  const device = { account: roster.account, id: roster.account, accountKey, keys: await importKeys(keys.device) }
  const mailbox = await mailboxOf(pairing.code)
  const joined = await unsealWelcome(await importKeys(keys.machine), 'machine', mailbox, pairing.welcome, entries)
  const incoming = await unsealPreview(device, roster, event)
  const { decision, hash } = await readAnswer(joined.self, roster, incoming, answer)
  const merged = await extendRoster(roster, fork)
  return {
    account: roster.account,
    hashes: roster.hashes,
    names: await Promise.all(roster.members.map(({ name }) => unsealName(joined.self.accountKey, name))),
    mailbox: mailbox.id,
    offer: await unsealOffer(pairing.code, pairing.offer),
    machine: joined.self.id,
    check: joined.check,
    preview: incoming.preview,
    body: await unsealBody(incoming, event.body),
    answer: { decision, hash },
    receipt: await unsealReceipt(device, roster, incoming, receipt),
    remote: await openRemoteVectors(device, joined.self, roster, remote),
    fork: { members: merged.members.map(({ id }) => id), removed: Object.keys(merged.removed) },
  }
}

async function openRemoteVectors(
  device: Self,
  machine: Self,
  roster: Roster,
  sealed: Vectors['remote'],
): Promise<object> {
  const { status } = await unsealStatus(device, roster, { ...sealed, machine: machine.id })
  const { instruction } = await unsealInstruction(machine, roster, sealed.link, sealed.instruction)
  const [file] = (instruction.order as OrderOf<'say'>).files as [FileRef]
  return {
    status,
    instruction,
    challenge: encode(await instructionChallenge(instruction)),
    reports: await Promise.all(sealed.reports.map((report) => unsealReport(device, roster, machine.id, report))),
    file: fromUtf8((await decrypt(decode(file.key), sealed.piece)).subarray(0, file.size)),
  }
}
