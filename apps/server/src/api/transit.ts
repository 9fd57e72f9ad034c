// Bounds the memory that bodies take on their way in and out, however slowly their callers send or read.
import { KiB, limits, NodbellError } from '#protocol'
import { createCounter } from '../waiting/counter.ts'

/**
 * A body up to this size is not counted, since a connection uses about as much anyway. So sign-ins, pairings and
 * ordinary answers are never refused here.
 */
const FREE_BYTES = 16 * KiB

/** One body in transit. */
export interface Load {
  /** Throws `rate_limited` when the owner's other bodies leave no room. An owner's only body may be of any size. */
  add(bytes: number): void
  /** Harmless when repeated. */
  release(): void
}

export function createTransit(): (owner: string) => Load {
  const held = createCounter()
  return (owner) => {
    let size = 0
    let counted = 0
    return {
      add(bytes) {
        size += bytes
        if (size <= FREE_BYTES) return
        if (held.of(owner) - counted >= limits.transitBytes) {
          throw new NodbellError('rate_limited', { detail: 'large calls at once' })
        }
        held.add(owner, size - counted)
        counted = size
      },
      release() {
        held.add(owner, -counted)
        counted = 0
      },
    }
  }
}
