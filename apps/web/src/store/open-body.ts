import { type Incoming, type OpenedBody, openBody } from '#protocol'

/** Far beyond any real call's arguments, and far below what a browser can store or indent. */
const DEEPEST = 64

const isWithin = (depth: number, value: unknown): boolean =>
  typeof value !== 'object' ||
  value === null ||
  (depth > 0 && Object.values(value).every((part) => isWithin(depth - 1, part)))

/** As `openBody`, except that one nested too deeply to be shown as a card comes back raw. */
export async function openShowable(
  event: Pick<Incoming, 'preview' | 'contentKey'>,
  sealed: string,
): Promise<OpenedBody> {
  const opened = await openBody(event, sealed)
  return opened.known && !isWithin(DEEPEST, opened.body) ? { known: false, raw: JSON.stringify(opened.body) } : opened
}
