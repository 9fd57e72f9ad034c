import * as v from 'valibot'

/** The version of the protocol: in every signed statement, and in the path of every route. */
export const VERSION = 1

/** Bytes as unpadded base64url, between `min` and `max` of them. */
export function encoded(min: number, max: number = min): v.GenericSchema<string> {
  const length = (bytes: number): number => Math.ceil((bytes * 4) / 3)
  return v.pipe(v.string(), v.minLength(length(min)), v.maxLength(length(max)), v.regex(/^[\w-]*$/))
}

/** A whole number from zero to `max`. */
export function count(max: number = 2 ** 31 - 1): v.GenericSchema<number> {
  return v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(max))
}

/**
 * Any JSON object. `v.record` is not used, because it drops keys such as "constructor", which would hide them from a
 * card.
 */
export const JsonObject = v.custom<Record<string, unknown>>(
  (value) => typeof value === 'object' && value !== null && !Array.isArray(value),
)

export const Id = encoded(16)
export const Hash = encoded(32)
/** An uncompressed P-256 point. */
export const PublicKey = encoded(65)
/** Milliseconds since 1970. */
export const Time = count(8.64e15)

/** A roster at one point: how many entries it has, and the hash of the last. */
export const Head = v.object({ seq: count(), hash: Hash })
export type Head = v.InferOutput<typeof Head>

export const Role = v.picklist(['machine', 'device'])
export type Role = v.InferOutput<typeof Role>

/** A short text from the relay that is safe to print, because it has no line break. */
export const Line = v.pipe(v.string(), v.maxLength(300), v.regex(/^\P{Cc}*$/u))
