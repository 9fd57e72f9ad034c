// Runs unchanged in Node and in a browser.
import {
  type ExportedKeys,
  importKeys,
  mailboxOf,
  openBody,
  openName,
  openOffer,
  openPreview,
  openReceipt,
  openWelcome,
  readAnswer,
  type SealedCopy,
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
}

/** All that the vectors open to, in the shape of their `expected`. */
export async function openVectors({
  accountKey,
  entries,
  pairing,
  event,
  answer,
  receipt,
  ...keys
}: Vectors): Promise<object> {
  const roster = await verifyRoster(entries)
  const device = { account: roster.account, id: roster.account, accountKey, keys: await importKeys(keys.device) }
  const mailbox = await mailboxOf(pairing.code)
  const joined = await openWelcome(await importKeys(keys.machine), 'machine', mailbox, pairing.welcome, entries)
  const incoming = await openPreview(device, roster, event)
  const { decision, hash } = await readAnswer(joined.self, roster, incoming, answer)
  return {
    account: roster.account,
    hashes: roster.hashes,
    names: await Promise.all(roster.members.map(({ name }) => openName(joined.self.accountKey, name))),
    mailbox: mailbox.id,
    offer: await openOffer(pairing.code, pairing.offer),
    machine: joined.self.id,
    check: joined.check,
    preview: incoming.preview,
    body: await openBody(incoming, event.body),
    answer: { decision, hash },
    receipt: await openReceipt(device, roster, incoming, receipt),
  }
}
