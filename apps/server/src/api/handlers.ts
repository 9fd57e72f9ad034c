import type { api, InputOf, OutputOf, Role } from '#protocol'

/** The member behind a session. */
export interface Caller {
  account: string
  id: string
  role: Role
}

export interface Visit {
  /** The network that the call came from: see `addressOf`. */
  address(): string
  /** The relay's origin, as the caller addressed it. */
  origin(): string
  /** Calls back once the caller has hung up, or the call is over. */
  onHangUp(listener: () => void): void
  /** Calls back, perhaps twice, once the response has left this process or never will. */
  onSent(listener: () => void): void
}

type Api = typeof api
export type RouteName = keyof Api

/** One function for each route of the table. Those that need a session are given its member. */
export type Handlers<Names extends RouteName = RouteName> = {
  [Name in Names]: Api[Name]['access'] extends 'anyone'
    ? (input: InputOf<Api[Name]>, visit: Visit) => Promise<OutputOf<Api[Name]>>
    : (input: InputOf<Api[Name]>, caller: Caller, visit: Visit) => Promise<OutputOf<Api[Name]>>
}
