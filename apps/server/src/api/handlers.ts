import type { api, InputOf, OutputOf, Route } from '#protocol'
import type { Caller } from '../auth/sessions.ts'
import type { Peer } from './peer.ts'

type Api = typeof api
export type RouteName = keyof Api

/** One function for each route of the table. Those that need a session are given its member. */
export type Handlers<Names extends RouteName = RouteName> = {
  [Name in Names]: Api[Name]['access'] extends 'anyone'
    ? (input: InputOf<Api[Name]>, peer: Peer) => Promise<OutputOf<Api[Name]>>
    : (input: InputOf<Api[Name]>, caller: Caller, peer: Peer) => Promise<OutputOf<Api[Name]>>
}

/** Routes that machines of an earlier version call, and that are now only refused. */
export interface FormerRoutes {
  routes: Pick<Route, 'method' | 'path'>[]
  refuse(machine: Caller): Promise<never>
}
