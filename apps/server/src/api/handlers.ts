import type { api, InputOf, OutputOf } from '#protocol'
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
