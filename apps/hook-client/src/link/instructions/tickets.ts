// A ticket makes an instruction fresh without trusting any clock but this one, and its counter keeps instructions in order.
import { limits, randomId } from '#protocol'
import { steadyNow } from '../clock.ts'

export interface Tickets {
  issue(device: string): string
  /** `replayed` means that the counter did not rise, and `stale` that the ticket is not, or no longer, this device's. */
  use(device: string, ticket: string | undefined, counter: number): 'good' | 'stale' | 'replayed'
}

interface Ticket {
  device: string
  counter: number
  steady: number
  wall: number
}

/** The relay can replay a request for a ticket, so there is a bound. It can drop instructions in any case. */
const MOST_TICKETS = 1000

export function createTickets(): Tickets {
  const tickets = new Map<string, Ticket>()
  // The steady clock stands still while the host sleeps, and the wall clock can be set back, so either one ends it.
  const isOld = ({ steady, wall }: Ticket): boolean =>
    Math.max(steadyNow() - steady, Date.now() - wall) > limits.ticketMs
  return {
    issue(device) {
      for (const [id, ticket] of tickets) if (isOld(ticket) || tickets.size >= MOST_TICKETS) tickets.delete(id)
      const id = randomId()
      tickets.set(id, { device, counter: 0, steady: steadyNow(), wall: Date.now() })
      return id
    },
    use(device, id, counter) {
      const ticket = tickets.get(id ?? '')
      if (ticket?.device !== device || isOld(ticket)) return 'stale'
      if (counter <= ticket.counter) return 'replayed'
      ticket.counter = counter
      return 'good'
    },
  }
}
