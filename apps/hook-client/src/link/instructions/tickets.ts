// A ticket proves that an instruction is recent, using only this host's clock. Its counter keeps instructions in order.
import { limits, randomId } from '#protocol'
import { steadyNow } from '../clock.ts'

export interface Tickets {
  /** `holder` is one open page of one device. */
  issue(holder: string): string
  /**
   * `replayed` means that this counter or a higher one was already used. `stale` means that the ticket has expired, or
   * is not this holder's.
   */
  use(holder: string, ticket: string | undefined, counter: number): 'good' | 'stale' | 'replayed'
}

interface Ticket {
  holder: string
  counter: number
  steady: number
  wall: number
}

/**
 * The relay could replay requests for tickets, so their number is bounded. Evicting a valid ticket gives the relay no
 * new power, since it can already drop instructions.
 */
const MOST_TICKETS = 1000

export function createTickets(): Tickets {
  const tickets = new Map<string, Ticket>()
  // The monotonic clock stops while the host sleeps, and the wall clock can be set back, so a ticket expires by either
  // one.
  const isOld = ({ steady, wall }: Ticket): boolean =>
    Math.max(steadyNow() - steady, Date.now() - wall) > limits.ticketMs
  return {
    issue(holder) {
      for (const [id, ticket] of tickets) if (isOld(ticket) || tickets.size >= MOST_TICKETS) tickets.delete(id)
      const id = randomId()
      tickets.set(id, { holder, counter: 0, steady: steadyNow(), wall: Date.now() })
      return id
    },
    use(holder, id, counter) {
      const ticket = tickets.get(id ?? '')
      if (ticket?.holder !== holder || isOld(ticket)) return 'stale'
      if (counter <= ticket.counter) return 'replayed'
      ticket.counter = counter
      // Any instruction that still arrives under the holder's earlier tickets is older than this one, and so is out of
      // order.
      for (const earlier of tickets.values()) {
        if (earlier === ticket) break
        if (earlier.holder === holder) earlier.counter = Infinity
      }
      return 'good'
    },
  }
}
