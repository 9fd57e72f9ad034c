import { type Incoming, type UnsealedBody, unsealBody } from '#protocol'

/** Far beyond any real call's arguments, and far below what a browser can store or indent. */
const DEEPEST = 64

const isWithin = (depth: number, value: unknown): boolean =>
  typeof value !== 'object' ||
  value === null ||
  (depth > 0 && Object.values(value).every((part) => isWithin(depth - 1, part)))

/** As `unsealBody`, except that one nested too deeply to be shown as a card comes back raw. */
export async function unsealShowable(
  event: Pick<Incoming, 'preview' | 'contentKey'>,
  sealed: string,
): Promise<UnsealedBody> {
  const opened = await unsealBody(event, sealed)
  return opened.known && !isWithin(DEEPEST, opened.body) ? { known: false, raw: JSON.stringify(opened.body) } : opened
}
