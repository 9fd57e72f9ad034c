// A machine in memory sends to the relay, one item at a time and with no link process.
import {
  api,
  type BatchItem,
  type Connection,
  codedError,
  eventItem,
  headOf,
  type Outgoing,
  type Receipt,
  type Roster,
  receiptItem,
  type Timing,
} from '#protocol'

/** Sends one item as a link whose id is the machine's own. Resolves to the roster that it was sealed to. */
export function sendItem(machine: Connection, make: (roster: Roster) => Promise<BatchItem>): Promise<Roster> {
  return machine.atHead(async (roster) => {
    const batch = { id: machine.self.id, head: headOf(roster), items: [await make(roster)] }
    const [code] = (await machine.call(api.sendBatch, batch)).results
    if (code) throw codedError(code)
    return roster
  })
}

export const sendEvent = (machine: Connection, event: Outgoing, timing?: Timing): Promise<Roster> =>
  sendItem(machine, (roster) => eventItem(machine.self, roster, event, timing))

export const sendReceipt = (machine: Connection, id: string, ending: Omit<Receipt, 'at'>): Promise<Roster> =>
  sendItem(machine, (roster) => receiptItem(machine.self, roster, id, { ...ending, at: Date.now() }))
