// Every agent's settings hold hooks in the same shape: `hooks.EVENT[].hooks[]`.
import * as v from 'valibot'
import { JsonObject } from '#protocol'

/** One hook of a settings file, ours or anyone's. */
export interface FoundHook {
  event: string
  matcher: unknown
  hook: Record<string, unknown>
  path: (string | number)[]
}

const elements = (value: unknown): [number, Record<string, unknown>][] =>
  (Array.isArray(value) ? [...value.entries()] : []).filter(([, element]) => v.is(JsonObject, element))

/** In the file's order. Whatever does not have the shape of a hook is passed over. */
export function hooksOf(settings: Record<string, unknown>): FoundHook[] {
  return Object.entries(settings.hooks ?? {}).flatMap(([event, groups]) =>
    elements(groups).flatMap(([at, { matcher, hooks }]) =>
      elements(hooks).map(([index, hook]) => ({ event, matcher, hook, path: ['hooks', event, at, 'hooks', index] })),
    ),
  )
}
