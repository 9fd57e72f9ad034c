/** The outside facts that the core needs for one step. Its times are on the monotonic clock. */
export interface Moment {
  now: number
  /** Undefined where no terminal can be seen. */
  keyboard: Keyboard | undefined
  /** How long a key press counts as the user being there. */
  typingMs: number
  /** How long the relay has been out of reach, or zero. */
  outageMs: number
}

export interface Keyboard {
  /** Changes with each key that is noticed. */
  lastKey: number
  idleMs: number
}

/** How much longer the last key counts as the user being at the terminal. */
export function typingLeftMs({ keyboard, typingMs }: Moment): number {
  return keyboard ? Math.max(0, typingMs - keyboard.idleMs) : 0
}
