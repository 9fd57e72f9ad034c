// A device that follows the change feed and answers at once, so that two of them race for every request.
import {
  api,
  type Connection,
  type Decision,
  type EventRecord,
  hasCode,
  limits,
  retry,
  sendAnswer,
  unsealPreview,
} from '#protocol'
import { describeDecision, type Evidence, type Tap } from './ledger.ts'

/** Runs until the signal ends it. Rejects at any failure that an app would not simply outwait. */
export async function answerEverything(
  device: Connection,
  decide: (label: string) => Decision,
  taps: Tap[],
  signal: AbortSignal,
): Promise<void> {
  const seen = new Set<string>()

  async function answer(record: EventRecord): Promise<void> {
    const event = await unsealPreview(device.self, await device.roster(), record)
    const label = event.preview.text
    if (!label.startsWith('request-')) return
    const decision = decide(label)
    const tap = { label, decision: describeDecision(decision), confirmed: false }
    taps.push(tap)
    try {
      await retry(() => sendAnswer(device, event, decision), signal)
      tap.confirmed = true
    } catch (error) {
      // A killed link may have closed the card. If it had not told its agent, the audit finds the request undecided.
      if (!hasCode(error, 'already_answered', 'request_closed')) throw error
    }
  }

  try {
    for (let known: Record<string, string> = {}; ; ) {
      const seq = (await device.roster()).hashes.length
      const news = await retry(
        () => device.call(api.readInbox, { known, seq, deletions: 0, wait: true }, signal),
        signal,
      )
      await retry(() => device.sync(news.head), signal)
      const tags = { ...known, ...Object.fromEntries(news.changed.map(({ id, tag }) => [id, tag])) }
      known = Object.fromEntries([...news.open, ...news.newest].map((id) => [id, tags[id] ?? '']))
      const fresh = news.changed.filter(({ id, state }) => state === 'waiting' && !seen.has(id))
      for (const { id } of fresh) seen.add(id)
      await Promise.all(fresh.map(answer))
    }
  } catch (error) {
    if (!signal.aborted) throw error
  }
}

/** Every event that the relay holds for this device, verified and decrypted. */
export async function readWholeHistory(device: Connection): Promise<Evidence['history']> {
  const roster = await retry(() => device.sync())
  const history: Evidence['history'] = []
  for (let before = { createdAt: Date.now() + 60_000, id: device.self.id }; ; ) {
    const { events } = await retry(() => device.call(api.readHistory, { before }))
    for (const record of events) {
      const { preview } = await unsealPreview(device.self, roster, record)
      history.push({ id: record.id, label: preview.text, state: record.state })
    }
    const last = events[limits.pageEvents - 1]
    if (!last) return history
    before = { createdAt: last.createdAt, id: last.id }
  }
}
