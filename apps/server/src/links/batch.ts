import type { BatchItem, Head } from '#protocol'
import type { Account } from '../auth/rosters.ts'
import type { Caller } from '../auth/sessions.ts'

/** What a link sends in one call. One without a head has no items, and only brings the link online. */
export interface Batch {
  machine: Caller
  link: string
  head?: Head
  items: BatchItem[]
}

/** A batch whose account is locked by the transaction. */
export interface LockedBatch extends Batch {
  account: Account
}

export type Item<Type extends BatchItem['type']> = Extract<BatchItem, { type: Type }>

/** Each item of these types, with its batch. */
export function itemsOf<Type extends BatchItem['type']>(
  batches: LockedBatch[],
  ...types: Type[]
): (LockedBatch & { item: Item<Type> })[] {
  const isWanted = (item: BatchItem): item is Item<Type> => types.includes(item.type as Type)
  return batches.flatMap((batch) => batch.items.filter(isWanted).map((item) => ({ ...batch, item })))
}

/** About what a row, its index entries and one device's key and delivery take. */
export const ROW_BYTES = 500

/** The most that an item adds to what its account stores. */
export function storedBytes(item: BatchItem): number {
  const sizeOf = (keys: object, ...boxes: string[]): number =>
    boxes.reduce((sum, { length }) => sum + length, ROW_BYTES * Object.keys(keys).length)
  switch (item.type) {
    case 'event':
      return sizeOf(item.keys, item.preview, item.body)
    case 'receipt':
      return sizeOf(item.receipt.keys, item.receipt.box)
    case 'keys':
      return sizeOf(item.keys)
    case 'status':
      return sizeOf(item.status.keys, item.status.box)
    default:
      return 0
  }
}
